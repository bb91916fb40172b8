# Every rule, measure and figure, at sizes far too small to mean anything. It checks an installation.
seeds: [0]

measures:
  alignment: {strings: 10}
  alignment_controls: {strings: 10}
  variance: {strings: 10}
  near_misses: {length: [11], strings: 8}
  sensitivity: {strings: 64}
  tree_alignment: {strings: 20}

studies:
  main: &membership
    steps: 20
    held_out: 40
    measures:
      length: {length: [11, 25], strings: 4}
      depth: {depth: [0, 1, 2], inputs: [pure, mixed], strings: 4}
      alignment: {untrained: 2}
      alignment_controls: {channel: 0}
      interventions: {strings: 3}
  seeds: *membership
  capacity: *membership
  depth: *membership
  languages: *membership
  transformers: *membership
  transformer_depth: *membership
  attention: *membership
  controls: *membership
  regular: *membership

  correlations: {measures: {token_correlations: {samples: [2^7, 2^10]}}}
  theory: {grammar_seed: [0, 1]}
  theory_deep: {grammar_seed: [0, 1]}
  steps: &curves {steps: 10, held_out: 64, P: [2^6, 2^8]}
  third_step: *curves
  sensitivity: *curves
  rules: *curves
  context: *curves
  text:  # it gives its own source, so it takes nothing from the default study of this name
    <<: *curves
    source: pydoc
    model: [encoder, ngram]
    t: [1, 2, 3]
    makes: [text]
    measures: {token_correlations: {samples: [2^8, 2^10]}}
  rhm_membership: *curves
  recursive: {<<: *curves, t: [1, 3], measures: {token_correlations: {samples: [2^8, 2^10]}}}
