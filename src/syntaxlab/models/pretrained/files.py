"""Finds a pretrained model's files on this machine, with no use of the network."""

from importlib.util import find_spec
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.numerics.digests import digest, file_digest

#: The files that describe a model and its tokenizer. No file of code is among them.
DESCRIPTIONS = (
    "config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "vocab.*",
    "merges.txt", "*.model",
)  # fmt: skip
#: The files of weights in each format, with the preferred format first.
WEIGHTS = "model*.safetensors*", "pytorch_model*.bin*"


def require_transformers() -> None:
    if not find_spec("transformers"):
        raise InputError(
            "a pretrained model needs the package transformers: pip install 'syntaxlab[pretrained]'"
        )


def weight_files(folder: Path) -> list[Path]:
    """Return the folder's files of weights, in the first format that it has."""
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in WEIGHTS)), [])


def content_digest(folder: Path) -> str:
    """Return a hash of a model's weights, configuration and tokenizer."""
    descriptions = (path for pattern in DESCRIPTIONS for path in folder.glob(pattern))
    return digest({path.name: file_digest(path) for path in (*descriptions, *weight_files(folder))})


def local_folder(location: str, resolved_revision: str) -> Path:
    """Return the folder that holds exactly this revision of a model, or raise `InputError`.

    `location` is a name on the hub, whose files are in Hugging Face's cache, or an absolute path.
    """
    require_transformers()
    from huggingface_hub import try_to_load_from_cache

    if (folder := Path(location)).is_absolute():
        if content_digest(folder) != resolved_revision:
            raise InputError(f"{folder} has moved or changed since the plan was made. Run again.")
        return folder
    config = try_to_load_from_cache(location, "config.json", revision=resolved_revision)
    if not isinstance(config, str) or not weight_files(Path(config).parent):
        raise InputError(
            f"{location} is not in this machine's Hugging Face cache. Run the workflow again, "
            "with HF_HOME set to a folder that every node can read."
        )
    return Path(config).parent
