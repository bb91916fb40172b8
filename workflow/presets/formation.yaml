# Proto-CKY forming during training: loss against step, and measures at saved steps. About a minute.
results: results/formation
run: [formation]
studies:
  formation:
    source: arithmetic
    negatives: paper
    model: nca
    snapshots: &saved [0, 10, 30, 100, 300, 2000]
    max_seeds: 2
    makes: [proto_cky_formation, training_curves]
    measures:
      grids: {at: *saved, example: id + id * id}
      alignment: {at: *saved, untrained: 0}
