# One set of weights for both length and depth: the paper's 18,658-parameter NCA, one bit of
# supervision, and training strings of length 25 or less and depth 4 or less. See docs/beyond.md.
# The recipe was developed on seeds 100 and 101, with test strings of their own.
results: results/tradeoff
seeds: [10, 11, 12, 13, 14]
run: [both_nested, both_flat, ablation_nested, ablation_flat]

models:
  nca_both: &both
    kind: nca
    max_length: 25
    max_depth: 4
    nesting: 1       # every depth as likely as any other
    negatives: 0.9 near + 0.1 paper
    curriculum: 0.9  # strings lengthen over this share of training
    rollout: long
    optimizer: muon
    lr: 0.015
    weight_decay: 0.02
    warmup: 100
    decay: true
    steps: 16000
    batch: 32
  # The ablation has a quarter of the steps. Each recipe after the first lacks one ingredient.
  quarter_steps: &quarter {<<: *both, steps: 4000}
  with_adam: {<<: *quarter, optimizer: adam, lr: 0.004, weight_decay: 0}
  no_near_misses: {<<: *quarter, negatives: paper}
  no_curriculum: {<<: *quarter, curriculum: 0}
  short_strings: {<<: *quarter, max_length: 13}

measures:
  depth: {depth: 10, inputs: mixed, extra: 20, negatives: near, strings: 200}
  alignment_controls: {sample: nested, max_length: 12}  # as for the paper's model
  near_misses: {length: 41, shape: nested, strings: 200}

studies:  # each pair shares its runs
  both_nested: &five
    {source: arithmetic, model: nca_both, makes: [parsing, alignment_controls]}
  both_flat:
    <<: *five
    makes: [parsing]
    measures: {near_misses: {length: [101, 501], shape: flat, strings: 100, fewer: {501: 50}}}
  ablation_nested: &one
    source: arithmetic
    model: [quarter_steps, with_adam, no_near_misses, no_curriculum, short_strings]
    max_seeds: 1
    makes: [parsing]
  ablation_flat:
    <<: *one
    measures: {near_misses: {length: 101, shape: flat, strings: 100}}
