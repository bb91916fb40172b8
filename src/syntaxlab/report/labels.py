"""The words that stand for a setting or a score on an axis, in a legend or in a title."""

from collections.abc import Sequence

from syntaxlab.store.columns import OF_MEASURE, OF_MODEL, OF_RUN

#: A name that is not here is plain enough once its underscores are spaces.
_WORDS = {
    "L": "levels",
    "P": "training examples",
    "at": "training step",
    "average": "weight averaging",
    "batch": "batch size",
    "bayes_loss": "Bayes loss",
    "clip": "gradient clipping",
    "decay": "learning rate decay",
    "deep": "share of deep strings",
    "deep_length": "length of deep strings",
    "excess_loss": "loss above the Bayes loss",
    "extra": "extra tokens",
    "f1": "bracket F1",
    "heads": "attention heads",
    "held_out": "held-out examples",
    "init_from": "initial weights",
    "kernel": "compiled kernel",
    "kl": "KL divergence",
    "kl_per_token": "KL divergence per token",
    "loss_on": "tokens in the loss",
    "lr": "learning rate",
    "m": "rules per symbol",
    "max_depth": "maximum depth",
    "max_distance": "maximum distance",
    "max_length": "maximum length",
    "max_vocabulary": "vocabulary limit",
    "min_depth": "minimum depth",
    "min_length": "minimum length",
    "n_c": "root symbols",
    "norm": "normalisation",
    "optimizer": "optimiser",
    "order": "n-gram order",
    "passes": "epochs",
    "r": "Pearson r",
    "s": "branching factor",
    "seconds": "training time",
    "select": "checkpoint kept",
    "step": "training step",
    "steps": "training steps",
    "t": "context length",
    "train_loss": "training loss",
    "up_to": "longest test string",
    "v": "symbols per level",
    "validation_kl": "validation KL divergence",
    "warmup": "warm-up steps",
    "whiten": "whitened inputs",
    "zipf": "Zipf exponent",
    "zipf_level": "Zipfian level",
}
#: The papers' equations use these names, so an axis gives them after the words.
_SYMBOLS = "L", "P", "m", "s", "t", "v"
_UNITS = {
    **dict.fromkeys(["loss", "train_loss", "validation_loss", "test_loss", "bayes_loss"], "nats"),
    **dict.fromkeys(["entropy", "kl", "validation_kl", "kl_per_token", "excess_loss"], "nats"),
    **dict.fromkeys(["length", "max_length", "min_length", "up_to"], "tokens"),
    "seconds": "s",
}


def in_legend(name: str) -> str:
    """Return the words for a column within a phrase, such as 'learning rate' for `lr`.

    The arguments of a user's model keep the user's names, whose meaning is not known here.
    """
    if name.startswith(OF_MODEL):
        return name.removeprefix(OF_MODEL).replace("_", " ")
    plain = name.removeprefix(OF_MEASURE).removeprefix(OF_RUN)
    return _WORDS.get(plain, plain.replace("_", " "))


def on_axis(name: str) -> str:
    """Return the label of an axis that shows a column, such as 'Test loss (nats)'."""
    words = in_legend(name)
    symbol = f", {name}" if name in _SYMBOLS else ""
    unit = f" ({_UNITS[name]})" if name in _UNITS else ""
    return f"{words[:1].upper()}{words[1:]}{symbol}{unit}"


def listed(names: Sequence[str]) -> str:
    """Return the names as a phrase, such as 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def as_text(value: object) -> str:
    """Return a setting's value as text, in which 1 and 1.0 are the same."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def setting_in_words(name: str, value: str | None, words: str | None = None) -> str:
    """Return the words for one setting in a legend, such as 'lstm' or 'learning rate = 0.1'.

    `words` replaces the usual words for the setting's name.
    """
    if name == "init_from":
        return f"fine-tuned from {value}" if value else "from scratch"
    if value is None and name == "at":
        return "final weights"
    if value is not None and name in ("study", "source", "model"):
        return value
    shown = {None: "none", "True": "yes", "False": "no"}.get(value, value)
    return f"{words or in_legend(name)} = {shown}"
