# The default sweep: both papers and the controls, scaled to a laptop. docs/settings.md lists every
# key. To change it without editing it, write an overlay and pass it with --configfile.

seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]  # a study uses all of them, or the first max_seeds
device: auto                           # cpu or cuda; a study may set its own
threads: 1                             # for each run, whatever --cores is
results: results                       # may be scratch storage
run: all                               # or a list of study names
pin_code: false                        # true keeps results across a harmless edit of the code

models:                                # names for settings that go together
  nca_deep: {kind: nca, deep: 0.3}
  tf8: {kind: transformer, layers: 1, width: 8, heads: 2, position_encoding: learned}
  tf16: {kind: transformer, layers: 2, width: 16, position_encoding: learned}
  tf32: {kind: transformer, layers: 2, width: 32, position_encoding: learned}
  tf64: {kind: transformer, layers: 2, width: 64, position_encoding: learned}
  tf64_deep: {kind: transformer, layers: 2, width: 64, deep: 0.3, position_encoding: learned}

studies:
  # Wei 2026 as written. The paper trains and tests on its own four kinds of negative, so each study
  # asks for them. A verdict needs 5 seeds and 100 strings in all, and `strings` counts those of each
  # class for one seed. A string costs the cube of its length, so `fewer` caps them from a length on.
  main:
    source: arithmetic
    negatives: paper
    model: nca
    max_seeds: 1
    makes: [proto_cky, readings]
    measures:
      grids: {example: id + id * id}
  seeds:
    source: arithmetic
    negatives: paper
    model: nca
    makes: [length_generalization, transformer_length, cky_alignment, interventions]
    measures:
      length: {length: [11, 25, 51, 101, 251], strings: 20, fewer: {251: 2}, negatives: paper}
      alignment: {example: id + id * id}
      interventions: {strings: 50}
  long:
    source: arithmetic
    negatives: paper
    model: nca
    makes: [length_generalization, transformer_length, robustness]
    measures:
      length: {length: 501, strings: 5, convergence: none, negatives: paper}
      alignment: {example: id + id * id}
  longest:
    source: arithmetic
    negatives: paper
    model: nca
    max_seeds: 5
    makes: [length_generalization, transformer_length]
    measures:
      length: {length: 1001, strings: 1, convergence: none, negatives: paper}
  capacity:  # too small to decide an accuracy, which wei2026.yaml does
    source: arithmetic
    negatives: paper
    model: nca
    width: [4, 8, 32]
    max_seeds: 1
    makes: [robustness]
    measures:
      length: {length: 501, strings: 2, convergence: none, negatives: paper}
      alignment: {example: id + id * id, untrained: 0}
  depth:
    source: arithmetic
    negatives: paper
    model: [nca, nca_deep]
    max_seeds: 5
    makes: [depth_generalization, length]
    measures:
      depth: {strings: 20, negatives: paper}
      length: {length: 101, strings: 20, negatives: paper}
  languages:
    source: [arithmetic, dyck1, dyck2, agreement, a_star, a_star_b_star]
    negatives: paper
    model: nca
    max_seeds: 5
    makes: [grammar_grids, languages, regular_controls]
    measures:
      alignment: {untrained: 0}
  transformers:
    source: arithmetic
    negatives: paper
    model: [tf8, tf16, tf32, tf64]
    max_seeds: 5
    makes: [transformer_length]
    measures:
      length: {length: [11, 25, 51, 101, 251, 501, 1001], strings: 20, fewer: {251: 12}, negatives: paper}
  transformer_depth:
    source: arithmetic
    negatives: paper
    model: [tf64, tf64_deep]
    max_seeds: 5
    makes: [transformer_depth, length]
    measures:
      depth: {inputs: [pure, mixed, short, flat], strings: 20, negatives: paper}
      length: {length: 101, strings: 20, negatives: paper}
  attention:
    source: arithmetic
    negatives: paper
    model: tf64
    max_seeds: 5
    makes: [attention]
    measures:
      attention: {example: id + id * id}

  # Cagnetta & Wyart 2024: the Random Hierarchy Model, then real text.
  correlations:
    {source: rhm, L: 3, s: 2, v: 32, m: 8, max_seeds: 1, makes: [rhm_correlations],
     measures: {token_correlations: {samples: [2^7, 2^10, 2^13, 2^16, 2^19, 2^22]}}}
  theory:    # the closed forms hold on average, so they are tested on many grammars
    {source: rhm, L: 3, s: 2, v: 32, m: 8, max_seeds: 1, grammar_seed: 0..31,
     makes: [rhm_theory, token_correlations], measures: {token_correlations: {samples: 2^14}}}
  theory_deep:
    {source: rhm, L: 4, s: 2, v: 16, m: 4, max_seeds: 1, grammar_seed: 0..31,
     makes: [rhm_theory, token_correlations], measures: {token_correlations: {samples: 2^14}}}
  steps:
    {source: rhm, L: 3, s: 2, v: 16, m: 4, model: [attention, ngram], t: [1, 3, 7], P: [2^6, 2^8..2^12, 2^14],
     steps: 3000, max_seeds: 3, makes: [rhm_learning_curves, loss_steps]}
  third_step:
    {source: rhm, L: 3, s: 2, v: 24, m: 6, model: [cnn, ngram, grouping], width: 128, batch: 128, steps: 10000,
     P: [2^7, 2^9, 2^11, 2^13..2^16], patience: 3, max_seeds: 3,
     makes: [cnn_learning_curves, recovery_and_steps, loss_steps]}
  grouping:  # the learner of §4.1 needs no training, so it runs on the paper's own grammars
    {source: rhm, L: 3, s: 2, v: 32, m: [8, 11], model: grouping, P: [2^8..2^19, 2^21], max_seeds: 3,
     makes: [symbol_recovery, level_recovery, recovery_and_steps, loss_steps]}
  sensitivity:
    {source: rhm, L: 4, s: 2, v: 16, m: 4, model: cnn, P: 2^6..2^15, patience: 3,
     max_seeds: 3, makes: [rhm_sensitivity, sensitivity_falls]}
  rules:
    {source: rhm, L: 3, s: 3, v: 11, m: [6, 8, 11], t: 8, model: cnn, width: 128, batch: 128, steps: 5000,
     P: 2^6..2^15, patience: 3, max_seeds: 3,
     makes: [cnn_learning_curves, cnn_first_step, cnn_second_step, loss_steps]}
  context:
    {source: rhm, L: 3, s: 3, v: 11, m: 11, model: cnn, t: [2, 8, 26], P: 2^6..2^12, patience: 3,
     max_seeds: 3, makes: [context_first_step, loss_steps]}
  text:      # corpora that are absent are left out; with none, Python's documentation stands in
    source: [tiny-shakespeare, wikitext-103]
    model: [encoder, ngram]
    t: [1, 2, 3, 7]
    P: [2^7, 2^9, 2^11, 2^13, 2^15]
    steps: 700
    held_out: 8192
    repeats: keep  # the paper takes its windows from the text as it is
    max_seeds: 3
    makes: [text, context_scaling]

  # Beyond the papers: controls, and the two papers joined. See docs/beyond.md.
  controls:
    source: arithmetic
    negatives: paper
    model: [nca, tf64]
    max_seeds: 3
    makes: [near_misses, shortcuts, alignment_controls]
    measures:
      length: {length: [11, 51], strings: 100, negatives: paper}
      alignment_controls: {channel: [0, 1]}
  regular:
    {source: [flat_arithmetic, parity], negatives: paper, model: nca, max_seeds: 3, makes: [regular_controls, languages]}
  rhm_membership:
    {source: rhm, task: membership, L: 3, s: 2, v: 8, m: 3, model: nca, P: [2^9, 2^11, 2^13],
     rollout: long, lr: 0.005, decay: true, warmup: 100, select: last, max_seeds: 3, makes: [tree_alignment]}
  recursive:
    {source: dyck2, task: last_token, model: [encoder, ngram], t: [1, 3, 15], P: [2^7, 2^9, 2^11, 2^13],
     steps: 700, max_seeds: 2, makes: [correlations, learning_curves]}
