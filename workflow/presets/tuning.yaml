# A training setting as an axis. For each P and seed, the rate with the least validation loss is
# shown; tables/runs.parquet has them all, with a column `chosen`. About a minute.
results: results/tuning
run: [tuning]
studies:
  tuning:
    source: rhm
    model: cnn
    lr: [0.01, 0.1, 1]
    choose: lr
    steps: 2000
    P: [2^7, 2^9, 2^11, 2^13]
    max_seeds: 1
    makes: [rhm_learning_curves]
