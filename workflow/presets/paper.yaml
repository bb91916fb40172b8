# The papers' full counts. This is work for a cluster: see docs/cluster.md.
studies:
  # Wei 2026 tests 100 legal and 100 illegal strings at every length.
  seeds: &all_strings {measures: {length: {strings: 100, fewer: null}}}
  long: *all_strings
  longest: *all_strings
  capacity: {<<: *all_strings, max_seeds: 5}
  depth: *all_strings
  transformers: *all_strings
  transformer_depth: {measures: {length: {length: [101, 501, 1001], strings: 100}}}

  # Cagnetta & Wyart's grammars and depths, with 8 seeds. Their widths and rates were not available
  # to us: 512 is the width in their notebook, and none of these rates is tuned.
  # Early stopping has the same patience as in cagnetta2024.yaml.
  steps:
    {v: 32, m: [8, 11], width: 512, heads: 16, batch: 128, steps: 200000, patience: 4, P: 2^7..2^22, max_seeds: 8}
  grouping: {P: 2^7..2^22, max_seeds: 8}
  sensitivity: &cnn
    {width: 512, optimizer: sgd, lr: 0.1, batch: 128, steps: 200000, patience: 3, max_seeds: 8, P: 2^6..2^20}
  third_step: {<<: *cnn, s: 3, v: 11, m: 8, P: 2^7..2^19}
  rules: {<<: *cnn, m: [8, 11, 16, 23], t: 26, P: 2^6..2^22}
  context: {<<: *cnn, P: 2^6..2^16}
  text: {layers: 3, width: 256, steps: 50000, t: [1, 2, 3, 5, 7, 11, 15], P: 2^8..2^18}
