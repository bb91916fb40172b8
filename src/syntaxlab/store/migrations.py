"""Converts the metadata of an older format as it is read. No other file knows an older format.

The files themselves are never rewritten, and `format_version` still says which format wrote them.
Tables are the same in formats 1 and 2. What differs is the settings of data sets and runs.
"""

from typing import Any

from syntaxlab.store import Record

#: Early files of format 1 lack some settings. They were made as if those had these values.
_MODEL_SETTINGS: dict[str, Record] = {
    "nca": {"channels": 2, "padding": "zeros", "noise": 0.0, "loss_floor": 0.0},
    "transformer": {
        "pooling": "mean",
        "dropout": 0.0,
        "position_encoding": "learned",
        "causal": False,
        "norm": "after",
    },
    "ngram": {"order": 5},
}
_RECIPE_SETTINGS = {"decay_power": 1.0, "parameter_budget": None, "keep_untrained": False}
_SIDE_LOSSES = {"language_model_loss": 0.0, "next_symbol_loss": 0.0}
_SAMPLER_SETTINGS = {
    "min_length": 1,
    "sampler": "by_length",
    "deep_length": None,
    "curriculum_power": 0.0,
}
_WITHHOLDING: Record = {"min_depth": 0, "max_depth": None, "without_rules": [], "using_rules": []}


def _negatives(near: float, kinds: list[str]) -> str:
    """Convert two old settings for drawing illegal strings into the one setting `negatives`.

    `near` is the share of illegal strings that are nearly legal. `kinds` names the methods that
    make the rest, and defaults to the built-in mixture of methods called "paper". The result is a
    weighted sum as text, such as "0.9 near + 0.1 paper".
    """
    if not near:
        return " + ".join(kinds) or "paper"
    if near == 1:
        return "near"
    others = kinds or ["paper"]
    return " + ".join([f"{near:g} near", *(f"{(1 - near) / len(others):g} {k}" for k in others)])


def _task_settings(settings: Record, longest: int) -> Record:
    """Return the data set's settings from a file of format version 1, in the current format.

    `longest` is the length of the longest example, which that version did not store.
    """
    data = {**settings["data"], "longest": longest}
    if settings["task"] == "membership" and settings["source"]["kind"] != "rhm":
        data = {**_SIDE_LOSSES, **data}
    task, kind = settings["task"], settings["source"]["kind"]
    if task in ("membership", "next_token") and kind in ("grammar", "program"):
        data = {**_WITHHOLDING, **data}
    if task == "next_token" and kind != "rhm":
        data = {"word_order": "normal", **data}
    if kind == "corpus":
        data.pop("once", None)
        data["repeats"] = "keep"
    if kind == "corpus" and task == "last_token":
        data |= {"unit": "character", "max_vocabulary": 2000}
    if "near" in data:
        negatives = _negatives(data.pop("near"), data.pop("negative_kinds", []))
        data = {**_SAMPLER_SETTINGS, **data, "negatives": negatives}
    return data


def _implied_model_settings(kind: str, task: str) -> Record:
    """Return the settings that files of format version 1 did not store for a built-in model.

    `kind` is the model's name, such as "ngram". Some of the values depend on the task.
    """
    implied = dict(_MODEL_SETTINGS.get(kind, {}))
    if kind == "ngram":
        implied["every_position"] = task == "next_token"
    if kind in ("cnn", "lcn", "mlp", "attention", "encoder"):
        implied["mask_last"] = task == "last_token"
    return implied


def _from_format_1(metadata: Record) -> Record:
    """Convert the metadata of a file of format version 1 to the current format."""
    if "vocabulary" in metadata:
        # Format 1 did not record how many words `<unk>` stood for, so its runs are not charged.
        metadata = {**metadata, "unknown_words": 0}
    if "data" not in metadata.get("settings", {}):
        return metadata
    settings: dict[str, Any] = dict(metadata["settings"])
    data = settings["data"]
    longest_seen = metadata.get("shape", {}).get("context", 0)
    longest = max(data.get("t") or data.get("max_length") or 0, longest_seen)
    settings["data"] = _task_settings(settings, longest)
    if (model := settings.get("model")) and model["target"].startswith("syntaxlab."):
        implied = _implied_model_settings(model["kind"], settings["task"])
        settings["model"] = {**model, "settings": {**implied, **model["settings"]}}
    if "model" in settings:
        settings["init_from"] = None
    if settings.get("recipe"):
        settings["recipe"] = {**_RECIPE_SETTINGS, **settings["recipe"]}
    return {**metadata, "settings": settings}


def _with_embedding_scale(metadata: Record) -> Record:
    """Give an encoder the setting `embedding_scale`, which early files of both formats lack."""
    model = metadata.get("settings", {}).get("model")
    if not model or model["kind"] != "encoder" or not model["target"].startswith("syntaxlab."):
        return metadata
    model = {**model, "settings": {"embedding_scale": 1.0, **model["settings"]}}
    return {**metadata, "settings": {**metadata["settings"], "model": model}}


def migrated(metadata: Record) -> Record:
    """Return a stored file's metadata, converted to the current file format if it is older."""
    if metadata["format_version"] == 1:
        metadata = _from_format_1(metadata)
    return _with_embedding_scale(metadata)
