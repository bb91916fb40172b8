# Five of DeepMind's tasks across the Chomsky hierarchy, and question formation. See docs/transduction.md.
# The recipes were chosen on seed 100, by validation scores at the training lengths.
results: results/transduction
seeds: [0, 1, 2]
run: [parity_check, cycle_navigation, reverse_string, stack_manipulation, duplicate_string,
      duplicate_string_tape, questions_transformer, questions_lstm]

models:
  rnn: &plain {lr: 0.003, steps: 5000, batch: 64}
  lstm: {optimizer: muon, lr: 0.02, steps: 3000, batch: 32}
  stack_rnn: *plain
  tape_rnn: *plain
  transformer: {optimizer: muon, lr: 0.02, steps: 2500, batch: 16}

studies:
  reverse_string: &deepmind
    source: deepmind_reverse_string
    model: [rnn, lstm, stack_rnn, tape_rnn, transformer]
    width: 64
    output_mode: blanks
    max_length: 40
    held_out: 400
    makes: [transduction, transduction_length]
    measures:
      transduction: {lengths: &lengths [50, 100, 150, 200, 250, 300, 350, 400, 450, 500], strings: 32}
  parity_check: &regular  # each output is one token, so a score needs more strings
    <<: *deepmind
    source: deepmind_parity_check
    measures: {transduction: {lengths: *lengths, strings: 100}}
  cycle_navigation: {<<: *regular, source: deepmind_cycle_navigation}
  stack_manipulation: {<<: *deepmind, source: deepmind_stack_manipulation}
  duplicate_string:
    {<<: *deepmind, source: deepmind_duplicate_string, model: [rnn, lstm, stack_rnn, transformer]}
  duplicate_string_tape:  # without pauses, the tape RNN does not learn even the training lengths
    {<<: *deepmind, source: deepmind_duplicate_string, model: tape_rnn, computation_steps: 1,
     lr: 0.001, steps: 4000, batch: 32}

  questions_transformer: &questions
    source: question_formation
    model: transformer
    loss_on: [output, all]
    optimizer: adam
    lr: 0.005
    steps: 3000
    batch: 32
    makes: [question_formation, transduction_summary]
  questions_lstm:  # a wider state, since it must hold a whole sentence
    {<<: *questions, model: lstm, width: 128, optimizer: muon, lr: 0.02}
