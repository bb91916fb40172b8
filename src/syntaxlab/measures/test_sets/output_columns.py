"""The meanings of the columns that score a model's output strings, on any kind of test."""

BASELINES = {
    "copy": "a baseline that gives the input as its output",
    "commonest": "a baseline that is told the output's length, and fills it with the commonest "
    "token of the training outputs",
}

#: The three accuracies of a model's outputs.
SCORES = {
    "exact_match": "The share of outputs that are right in every token and in their length.",
    "token_accuracy": "The share of places in the outputs that hold the right token. A missing "
    "or extra token is a wrong one.",
    "first_token": "The share of outputs whose first token is right.",
}
_COMPARISON = {
    "exact_match": "Whether the output is right in every token and in its length.",
    "first_token": "Whether the output's first token is right.",
    "right_tokens": "The number of places in the output that hold the right token.",
    "scored_tokens": "The number of places that are scored, which is the length of the output or "
    "of the right one, whichever is longer.",
}
#: The columns that compare one output, and those of the baselines, with the right output.
OF_OUTPUT = {
    "input_length": "The number of tokens in the input.",
    **_COMPARISON,
    **{
        f"{name}_{column}": f"The value of `{column}` for {baseline}."
        for name, baseline in BASELINES.items()
        for column in _COMPARISON
    },
}
