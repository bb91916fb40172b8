# Wei 2026 at the paper's counts: ten seeds under the primary reading, and five under each other one.
# docs/wei2026.md has the readings, and how to run this in parts.
results: results/wei2026
run: [paper_nca, paper_counts, paper_deep, paper_languages, paper_transformers, paper_tf64, paper_tf64_deep,
      other_measures, other_depth, other_sampler, other_padding, other_deep, other_language_sampler,
      other_pooling, other_dropout, other_tf64_depth,
      paper_500, other_500, paper_1000, paper_widths]

measures: {length: {negatives: paper}, depth: {negatives: paper}}
studies:
  paper_nca: &nca
    source: arithmetic
    negatives: paper
    model: nca
    max_depth: 1
    makes: [readings, length_generalization, depth, proto_cky, cky_alignment,
            alignment_controls, languages, interventions]
    measures: &measures
      length: &length {length: [11, 25, 51, 101], strings: 100, negatives: random}
      depth: &depth {inputs: [pure, mixed, short, flat], strings: 100}
      grids: {example: id + id * id}
      alignment: &alignment {example: id + id * id}
      alignment_controls: {channel: [0, 1]}
      interventions: {strings: 100, frozen: zero, exempt_readout: true}
  paper_counts:
    {source: arithmetic, negatives: paper, model: nca, max_depth: 1, width: [4, 8, 32], max_seeds: 1, makes: [runs]}
  paper_deep: &deep
    source: arithmetic
    negatives: paper
    model: nca
    max_depth: 1
    deep: [0, 0.3]
    deep_length: 17
    makes: [depth_generalization, length]
    measures: {length: {<<: *length, length: 101}, depth: *depth}
  paper_languages:
    {source: [dyck1, dyck2, agreement, a_star, a_star_b_star], negatives: paper, model: nca, makes: [languages],
     measures: {alignment: {untrained: 0}}}
  paper_transformers:
    {source: arithmetic, negatives: paper, model: [tf8, tf16, tf32], max_depth: 1, dropout: 0.1, makes: [transformer_length],
     measures: {length: &long {<<: *length, length: [11, 25, 51, 101, 251, 501, 1001], fewer: {1001: 10}}}}
  paper_tf64: &tf64
    source: arithmetic
    negatives: paper
    model: tf64
    max_depth: 1
    dropout: 0.1
    makes: [transformer_length, transformer_depth, attention]
    measures: {length: *long, depth: *depth, attention: {example: id + id * id}}
  paper_tf64_deep:
    {<<: *tf64, model: tf64_deep, deep_length: 17, makes: [transformer_depth, length],
     measures: {length: {<<: *length, length: 101}, depth: *depth}}

  # One choice at a time. The first study trains nothing new.
  other_measures:
    <<: *nca
    max_seeds: 5
    makes: [length, alignment, intervention_strings]
    measures:
      length: {<<: *length, length: [25, 51, 101], negatives: [random, paper], convergence: [all, legal]}
      alignment: {<<: *alignment, sample: [nested, flat]}
      interventions: {strings: 100, frozen: [zero, held], exempt_readout: [true, false]}
  other_depth: &other
    <<: *nca
    max_depth: null
    max_seeds: 5
    makes: [length, depth, alignment, variance, intervention_strings]
    measures: {<<: *measures, depth: {inputs: pure, strings: 100}}
  other_sampler: {<<: *other, max_depth: 1, sampler: recursive}
  other_padding: {<<: *other, max_depth: 1, padding: tokens}
  other_deep: {<<: *deep, deep_length: null, max_seeds: 5, makes: [depth, length]}
  other_language_sampler:
    {source: [dyck1, dyck2, agreement], negatives: paper, model: nca, sampler: recursive, max_seeds: 5,
     makes: [alignment, variance], measures: {alignment: {untrained: 0}}}
  other_pooling: &other_tf64
    <<: *tf64
    pooling: [max, first]
    max_seeds: 5
    makes: [length, depth, locality]
    measures:
      length: {<<: *length, length: 1001, strings: 20}
      depth: {inputs: pure, strings: 100}
      attention: {example: id + id * id}
  other_dropout: {<<: *other_tf64, pooling: mean, dropout: 0}
  other_tf64_depth: {<<: *other_tf64, pooling: mean, max_depth: null}

  # An NCA takes seconds for one string of 501 tokens, so these are most of the cost.
  paper_500: &far
    source: arithmetic
    negatives: paper
    model: nca
    max_depth: 1
    makes: [readings, robustness]
    measures:
      length: &verdicts {<<: *length, length: [251, 501], convergence: none}
      alignment: *alignment
  other_500:
    {<<: *far, max_seeds: 5, makes: [length], measures: {length: {<<: *verdicts, length: 501, strings: 20, negatives: paper}}}
  paper_1000:
    {<<: *far, makes: [readings, length], measures: {length: {<<: *verdicts, length: 1001, strings: 10}}}
  paper_widths:
    {<<: *far, width: [4, 8, 32], measures: {length: {<<: *verdicts, length: 501, strings: 10}, alignment: *alignment}}
