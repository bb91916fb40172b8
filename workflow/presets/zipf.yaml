# Zipf-distributed rules, as in arXiv 2505.07067: rule k of one level has weight k^-(1 + zipf).
# zipf: 0 is the usual model, with equally likely rules. About a minute.
results: results/zipf
run: [zipf]
studies:
  zipf:
    source: rhm
    L: 3
    v: 16
    m: 4
    zipf: [0, 0.5, 2]
    zipf_level: 1
    model: [cnn, ngram]
    steps: 2000
    P: [2^6, 2^8, 2^10, 2^12, 2^14]
    max_seeds: 1
    makes: [rhm_learning_curves, correlations]
