# An NCA that parses: one bit of supervision, on strings of length 25 or less and depth 6 or less.
# The recipes were developed on seeds 100 and up. See docs/beyond.md.
results: results/parser
seeds: [20, 21, 22, 23, 24]
run: [arithmetic, ablation, dyck2, untuned]

models:
  parser: &parser
    <<: &strings
      max_length: 25
      max_depth: 6
      nesting: 1  # every depth as likely as any other
      sampler: branching
      negatives: substitution + moved + inserted + substitution + stray + moved + indel
      curriculum: 0.8
      curriculum_power: 1.6
    kind: nca
    noise: 2
    loss_floor: 0.0001
    rollout: long
    optimizer: muon
    lr: 0.015
    weight_decay: 0.04
    warmup: 50
    decay: true
    decay_power: 2
    steps: 50000
    batch: 32
  # These read the same strings in the same order, in larger batches.
  same_lstm: &same
    {<<: *strings, kind: lstm, parameter_budget: 18658, steps: 6250, batch: 256, lr: 0.01, warmup: 50,
     decay: true, decay_power: 2}
  same_transformer: {<<: *same, kind: transformer, causal: true, position_encoding: none, lr: 0.005}
  # The ablation has two fifths of the steps. Each recipe after the first lacks one ingredient.
  fewer_steps: &fewer {<<: *parser, steps: 20000}
  no_noise: {<<: *fewer, noise: 0}
  no_branching: {<<: *fewer, sampler: by_length}
  no_moved_brackets: {<<: *fewer, negatives: substitution + inserted + substitution + stray + indel}
  even_curriculum: {<<: *fewer, curriculum_power: 1}
  one_way:
    <<: &crossed
      {<<: *strings, max_length: 24, curriculum: 0.6,
       negatives: substitution + crossed + swapped + substitution + moved + crossed + indel,
       warmup: 50, decay: true, decay_power: 2}
    kind: trellis
    width: 128
    channels: 48
    noise: 1.3
    loss_floor: 0.0001
    optimizer: muon
    lr: 0.006
    weight_decay: 0.1
    steps: 10000
    batch: 64
  its_lstm: &its {<<: *crossed, kind: lstm, parameter_budget: 48000, steps: 2500, batch: 256, lr: 0.01}
  its_transformer: {<<: *its, kind: transformer, causal: true, position_encoding: none, lr: 0.005}

studies:
  arithmetic:
    source: arithmetic
    model: [parser, same_lstm, same_transformer]
    makes: [parsing, mechanism]
    measures:
      near_misses:
        length: [81, 501, 1001]
        shape: [flat, nested]
        strings: 198
        fewer: {501: 48, 1001: 30}
        fewer_nested: {1001: 6}
        convergence: none
        # A third each. A flat string has no bracket to move, so there `moved` gives way to the next.
        negatives: &kinds substitution + moved + unbalanced + moved + substitution + inserted
      depth: {depth: 50, inputs: mixed, extra: 40, strings: 102, negatives: *kinds}
      verdict_steps: {length: [41, 61, 81, 121], depth: [2, 8, 16], strings: 10}
  ablation:
    source: arithmetic
    model: [fewer_steps, no_noise, no_branching, no_moved_brackets, even_curriculum]
    max_seeds: 3
    makes: [parsing]
    measures:
      near_misses: {length: [81, 201], shape: nested, strings: 198, fewer: {201: 48}, convergence: none, negatives: *kinds}
      depth: {depth: 50, inputs: mixed, extra: 40, strings: 48, negatives: *kinds}
  dyck2: &dyck2
    source: dyck2
    model: [one_way, its_lstm, its_transformer]
    seeds: [30, 31, 32, 33, 34]
    makes: [parsing, mechanism]
    measures:
      <<: &tests
        near_misses:
          {length: [80, 200, 500], shape: nested, strings: 198, fewer: {200: 99, 500: 48},
           negatives: &closers crossed + crossed + substitution}
        depth: {depth: 50, inputs: mixed, extra: 40, strings: 48, negatives: *closers}
      decoding: {length: 80, strings: 20, fitted_on: 200}
      patching: {length: 40, strings: 12}
      verdict_steps: {length: [20, 40, 60], depth: [2, 8], strings: 6, negatives: *closers}
  untuned:
    <<: *dyck2
    source: [agreement, palindromes, grammars/json.pcfg]
    max_seeds: 1
    makes: [parsing]
    measures: *tests
