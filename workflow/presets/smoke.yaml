# Every rule, measure and figure that needs no download, at sizes far too small to mean anything.
# It checks an installation.
seeds: [0]

measures:
  alignment: {strings: 10}
  alignment_controls: {strings: 10}
  variance: {strings: 10}
  near_misses: {length: [11], strings: 8}
  sensitivity: {strings: 64}
  tree_alignment: {strings: 20}

figures:
  smoke_scaling: {table: language_model, x: P, y: kl, fit: power_law}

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
  long: *membership
  longest: *membership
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
  grouping: {held_out: 64, P: [2^6, 2^8], measures: {symbol_recovery: {strings: 64}}}
  sensitivity: *curves
  rules: *curves
  context: *curves
  text:  # it gives its own source, so it takes nothing from the default study of this name
    <<: *curves
    source: pydoc
    model: [encoder, ngram]
    t: [1, 2, 3]
    repeats: keep
    makes: [text, context_scaling]
    measures: {token_correlations: {samples: [2^8, 2^10]}}
  rhm_membership: *curves
  recursive: {<<: *curves, t: [1, 3], measures: {token_correlations: {samples: [2^8, 2^10]}}}

  # These make what the default sweep does not.
  smoke_language_models:
    source: grammars/english.pcfg
    task: next_token
    model: [lstm, ngram]
    steps: 10
    batch: 16
    held_out: 20
    makes: [language_model, minimal_pairs, probes, brackets, kl_by_rule, training_curves]
    measures: &of_language_models
      language_model: {own_samples: 10, longer: 2}
      minimal_pairs: {members: 60, pairs: 5}
      probes: {strings: 20}
      brackets: {strings: 20}
      kl_by_rule: {strings: 20}
  smoke_fine_tuning:
    {source: dyck1, task: next_token, model: lstm, steps: 10, batch: 16, held_out: 20,
     init_from: smoke_language_models, makes: [fine_tuning]}
  smoke_tests:
    {source: anbn, task: next_token, model: lstm, steps: 4, batch: 16, held_out: 10, snapshots: [0, 2],
     tests: {deep: {depth: 1..2}, pairs: anbn_pairs.csv}, makes: [tests]}
  smoke_data_steps:
    {<<: *curves, source: rhm, L: 2, v: 4, m: 2, task: next_token, model: lstm, batch: 16,
     makes: [data_steps, sweep, smoke_scaling], measures: *of_language_models}
  smoke_root:
    {source: rhm, task: root, v: 4, m: 2, model: mlp, steps: 60, held_out: 32, P: [2, 256],
     makes: [sample_complexity]}
  smoke_grouping:
    {source: rhm, v: 4, m: 2, model: grouping, held_out: 32, P: [16, 256], zipf: [0, 1],
     makes: [symbol_recovery, level_recovery, recovery_and_steps, zipf_steps],
     measures: {symbol_recovery: {strings: 64}}}
  smoke_transduction:
    {source: [deepmind_reverse_string, question_formation], model: gru, width: 8, steps: 4, batch: 8,
     held_out: 10, max_length: 8, makes: [transduction, transduction_length, question_formation],
     measures: {transduction: {lengths: [12], strings: 4}}}
  smoke_exponent:
    {source: rhm, L: 5, v: 4, m: 2, model: grouping, held_out: 256, P: 2^6..2^8, makes: [loss_exponent]}
  smoke_sharing: {<<: *curves, source: rhm, model: [cnn, lcn], makes: [weight_sharing]}
  smoke_parsing:
    source: dyck1
    model: [nca, lstm]
    steps: 20
    held_out: 40
    snapshots: &saved [0, 20]
    makes: [comparison, parsing, mechanism, proto_cky_formation]
    measures:
      whole_test: {up_to: 16, strings: 8}
      depth: {depth: 2, inputs: mixed, extra: 4, strings: 4}
      decoding: {length: 12, strings: 2, fitted_on: 20}
      patching: {length: 12, strings: 1}
      verdict_steps: {length: 12, depth: 2, strings: 1}
      grids: {at: *saved}
      alignment: {at: *saved, untrained: 0}
