# Which architecture learns which language, by FLaRe's protocol. docs/results-comparison.md says
# what is scaled down.
results: results/comparison
seeds: [0, 1, 2]
run: [regular, deterministic, harder, flare_short]

models:
  causal_transformer: {kind: transformer, causal: true, position_encoding: sinusoidal, lr: 0.003}

measures: {whole_test: {negatives: random + edited}}
studies:
  regular: &flare
    source: [flare_parity, dyck_2_3]
    model: [causal_transformer, rnn, lstm, stack_rnn]
    parameter_budget: 64000
    P: 10000
    min_length: 0
    max_length: 40
    negatives: random + edited
    held_out: 1000
    batch: 32
    steps: 3000
    warmup: 50
    decay: true
    select: best
    makes: [comparison]
    measures: {whole_test: {up_to: 500, strings: 2505}}
  deterministic: {<<: *flare, source: [majority, marked_reversal]}
  # One is context-free but not deterministic, and one is context-sensitive.
  harder: {<<: *flare, source: [unmarked_reversal, marked_copy]}
  # An NCA's cost is the cube of the length, so it gets shorter strings, with an LSTM beside it.
  flare_short:
    <<: *flare
    source: [marked_reversal, marked_copy]
    model: [nca, lstm]
    rollout: long
    lr: 0.005
    max_length: 15
    held_out: 300
    measures: {whole_test: {up_to: 60, strings: 500}}
