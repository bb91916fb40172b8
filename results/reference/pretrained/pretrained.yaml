# GPT-2 and DistilGPT-2 on published suites and against a grammar. See docs/pretrained.md.
# First run `syntaxlab fetch syntaxgym` and `syntaxlab fetch blimp`. Planning downloads the models.
results: results/pretrained
seeds: [0]
run: [syntaxgym, blimp, english]

models:
  gpt2: {kind: "hf:openai-community/gpt2"}
  distilgpt2: {kind: "hf:distilbert/distilgpt2"}

studies:
  syntaxgym:
    model: [gpt2, distilgpt2]
    start_token: [false, true]  # the published verdicts of Hu et al. 2020 use none
    tests: {syntaxgym: syntaxgym}
  blimp:
    model: [gpt2, distilgpt2]
    tests:
      - blimp/anaphor_number_agreement.jsonl
      - blimp/distractor_agreement_relative_clause.jsonl
      - blimp/passive_1.jsonl
  english:
    source: grammars/english.pcfg
    task: next_token
    model: [gpt2, distilgpt2, lstm]
    held_out: 300
    makes: [language_model, minimal_pairs, probes, in_context]
    measures:
      minimal_pairs: {pairs: 100}
      probes: {strings: 300}
      in_context: {strings: 50}
