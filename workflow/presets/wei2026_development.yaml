# The readings of Wei 2026 that were compared, on development seeds, to choose the primary one.
# docs/wei2026.md has the rule and the outcome. It takes about 45 core-minutes.
results: results/wei2026_development
seeds: 100..102
run: [base, any_depth, recursive_descent, padded, unclipped, one_rollout, augmented,
      longer_deep, other_languages, pooled, dropped, transformer_any_depth]

measures: {length: {negatives: paper}, depth: {negatives: paper}}
studies:
  base: &nca
    source: arithmetic
    negatives: paper
    model: nca
    max_depth: 1
    makes: [readings, length, depth, alignment, variance, interventions]
    measures: &measures
      length: {length: [25, 51, 101], strings: 50, negatives: [paper, random], convergence: [all, legal]}
      depth: {inputs: pure, strings: 50}
      alignment: {example: id + id * id, untrained: 0, sample: [training, nested, flat]}
      interventions: {strings: 100, frozen: [held, zero], exempt_readout: [false, true]}
  any_depth: &variant
    <<: *nca
    max_depth: null
    measures:
      <<: *measures
      length: {length: [25, 51, 101], strings: 50}
      alignment: {example: id + id * id, untrained: 0}
      interventions: {strings: 100}
  recursive_descent: {<<: *variant, max_depth: 1, sampler: recursive}
  padded: {<<: *variant, max_depth: 1, padding: tokens}
  unclipped: {<<: *variant, max_depth: 1, clip: null}
  one_rollout: {<<: *variant, max_depth: 1, rollout_per: batch}
  augmented: &augmented
    {source: arithmetic, negatives: paper, model: nca, max_depth: 1, deep: [0, 0.3],
     makes: [length, depth], measures: {length: {length: 101, strings: 50}, depth: {strings: 50}}}
  longer_deep: {<<: *augmented, deep_length: 17}
  other_languages:
    {source: [dyck1, dyck2, agreement], negatives: paper, model: nca, sampler: [by_length, recursive],
     makes: [alignment, variance], measures: {alignment: {untrained: 0, sample: [training, nested, flat]}}}
  pooled: &transformer
    source: arithmetic
    negatives: paper
    model: tf64
    max_depth: 1
    pooling: [mean, max, first]
    makes: [length, depth, attention]
    measures:
      length: {length: 1001, strings: 20, negatives: [paper, random]}
      depth: {inputs: pure, strings: 50}
      attention: {example: id + id * id}
  dropped: {<<: *transformer, pooling: [mean, first], dropout: 0.1}
  transformer_any_depth: {<<: *transformer, pooling: mean, max_depth: null}
