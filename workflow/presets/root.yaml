# The root task of arXiv 2307.02129: name the class at the root of a sentence. About 2 minutes.
results: results/root
run: [root_m3, root_m4, root_m6]
studies:
  root_m3: &root
    source: rhm
    task: root
    L: 3
    v: 8
    m: 3
    n_c: [4, 8]
    model: [cnn, lcn, mlp]
    steps: 1500
    held_out: 1000
    P: 2^6..2^12
    max_seeds: 1
    makes: [sample_complexity]
  root_m4: {<<: *root, m: 4, P: 2^7..2^13}
  root_m6: {<<: *root, m: 6, n_c: 8, steps: 3000, P: 2^9..2^14}
