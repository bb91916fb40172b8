# Wei 2026 as written, on ten seeds that played no part in choosing the rules. docs/wei2026.md says
# what each part costs, and how to run one part at a time. The cheapest parts come first.
results: results/wei2026
seeds: 40..49
run: [paper_nca,
      paper_deep, paper_languages, paper_regular, paper_transformers, paper_tf64, paper_tf64_deep,
      paper_500, paper_widths, paper_1000,
      other_measures, other_depth, other_sampler, other_padding, other_deep_length,
      other_language_sampler, other_tf64_depth, other_tf64_deep_length, other_dropout, other_pooling]

measures:
  length: {negatives: paper, strings: 100}
  depth: {negatives: paper, strings: 50}
  alignment: {example: id + id * id}
  attention: {example: id + id * id}
studies:
  # (a) The main NCA, with everything up to length 101.
  paper_nca:
    source: arithmetic
    negatives: paper
    model: nca
    makes: [readings, length_generalization, transformer_length, depth_generalization, proto_cky,
            grammar_grids, cky_alignment, alignment_controls, languages, regular_controls, interventions]
    measures:
      length: {length: [11, 25, 51, 101]}
      depth: &depth {inputs: [pure, mixed, short, flat]}
      grids: {example: id + id * id}
      alignment_controls: {channel: [0, 1]}
      interventions: {strings: 100}

  # (b) Deep augmentation, the other languages, and the Transformers.
  paper_deep:
    {source: arithmetic, negatives: paper, model: nca, deep: [0, 0.3], makes: [readings, depth_generalization, length],
     measures: {length: {length: 101}, depth: *depth}}
  paper_languages: &languages
    {source: [dyck1, dyck2, agreement], negatives: paper, model: nca,
     makes: [readings, grammar_grids, languages, regular_controls], measures: {alignment: {example: null, untrained: 0}}}
  paper_regular:  # the last two are our own controls
    {<<: *languages, source: [a_star, a_star_b_star, flat_arithmetic, parity], max_seeds: 5, makes: [languages, regular_controls]}
  paper_transformers:
    {source: arithmetic, negatives: paper, model: [tf8, tf16, tf32], makes: [readings, transformer_length],
     measures: {length: &long {length: [11, 25, 51, 101, 251, 501, 1001], fewer: {251: 12}}}}
  paper_tf64:
    {source: arithmetic, negatives: paper, model: tf64, makes: [transformer_length, transformer_depth, attention],
     measures: {length: *long, depth: *depth}}
  paper_tf64_deep:
    {source: arithmetic, negatives: paper, model: tf64_deep, makes: [transformer_depth, length],
     measures: {length: {length: 101}, depth: *depth}}

  # An NCA takes seconds for one string of 501 tokens, and a minute for one of 1001. So the paper's
  # 100 strings of each class are spread over the seeds.
  # (c) Lengths 251 and 501.
  paper_500: &far
    {source: arithmetic, negatives: paper, model: nca, makes: [readings, length_generalization, transformer_length, robustness],
     measures: {length: {length: [251, 501], strings: 10}}}
  # (d) The other widths.
  paper_widths:
    {<<: *far, width: [4, 8, 32], max_seeds: 5, makes: [readings, robustness],
     measures: {length: {length: 501, strings: 20, convergence: none}, alignment: {untrained: 0}}}
  # (e) Length 1001.
  paper_1000:
    {<<: *far, makes: [readings, length_generalization, transformer_length],
     measures: {length: {length: 1001, strings: 10, convergence: none}}}

  # (f) Other readings, one choice at a time, as comparisons. The first study trains nothing new.
  other_measures:
    source: arithmetic
    negatives: paper
    model: nca
    max_seeds: 5
    makes: [readings, length, alignment, intervention_strings]
    measures:
      length: {length: [25, 51, 101], strings: 20, negatives: random}
      alignment: {sample: [nested, flat], untrained: 0}
      interventions: {strings: 50, frozen: [held, zero], exempt_readout: [false, true]}
  other_depth:
    <<: &other_nca
      source: arithmetic
      negatives: paper
      model: nca
      max_seeds: 5
      makes: [length, depth, alignment, variance, intervention_strings]
      measures:
        length: {length: [25, 51, 101], strings: 20}
        depth: {inputs: pure}
        alignment: {untrained: 0}
        interventions: {strings: 50}
    max_depth: 1
  other_sampler: {<<: *other_nca, sampler: recursive}
  other_padding: {<<: *other_nca, padding: tokens}
  other_deep_length:
    {<<: *other_nca, model: nca_deep, deep_length: 17, makes: [depth], measures: {depth: {inputs: [pure, mixed]}}}
  other_language_sampler: {<<: *languages, sampler: recursive, max_seeds: 5, makes: [alignment, variance]}
  other_tf64_depth:
    <<: &other_tf64
      {source: arithmetic, negatives: paper, model: tf64, max_seeds: 5, makes: [depth, locality],
       measures: {depth: {inputs: pure}}}
    max_depth: 1
  other_tf64_deep_length:
    {<<: *other_tf64, model: tf64_deep, deep_length: 17, makes: [depth, length],
     measures: {depth: {inputs: pure}, length: {length: 101}}}
  other_dropout: {<<: *other_tf64, dropout: 0.1}
  other_pooling: {<<: *other_tf64, pooling: [max, first]}
