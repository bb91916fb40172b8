# Zipf-distributed rules, as in arXiv 2505.07067: rule k of one level has weight k^-(1 + zipf).
# zipf: 0 is the usual model, with equally likely rules. About a minute. The study question_zipf of
# cagnetta2024.yaml puts the same question to a network, with three seeds.
results: results/zipf
run: [zipf]
studies:
  zipf:
    source: rhm
    L: 3
    v: 32
    m: 8
    zipf: [0, 1, 2]
    zipf_level: 1
    model: grouping
    P: 2^6..2^17
    max_seeds: 3
    makes: [zipf_steps, loss_steps, correlations]
