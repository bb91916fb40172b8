"""Downloads and checks a pretrained model before any job starts. Nothing else uses the network."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.models.pretrained import files
from syntaxlab.models.pretrained.specs import PREFIX, Checkpoint
from syntaxlab.models.pretrained.subwords import load_subwords
from syntaxlab.readers.textfile import read_text
from syntaxlab.store import Record

_NO_NETWORK = (
    "the hub cannot be reached, and the model is not in Hugging Face's cache. Run once on a "
    "machine with a network, or name a folder that holds the model."
)


@contextmanager
def _hub_errors(revision: str | None) -> Iterator[None]:
    """Turn an error of the hub's client in the `with` block into a short `InputError`."""
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise InputError("the model is gated. Accept its terms on the hub, and log in.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError("there is no such folder, and no such public model on the hub.") from None
    except errors.RevisionNotFoundError:
        raise InputError(f"the hub has no revision {revision!r} of this model.") from None
    except errors.LocalEntryNotFoundError as error:
        if isinstance(cause := error.__cause__, errors.HfHubHTTPError):
            raise InputError(f"the hub answered {cause.response.status_code}.") from None
        raise InputError(_NO_NETWORK) from None
    except errors.EntryNotFoundError:
        raise InputError("the hub has no config.json under this name and revision.") from None
    except errors.HfHubHTTPError as error:
        raise InputError(f"the hub answered {error.response.status_code}.") from None
    except errors.HTTPError as error:
        raise InputError(f"the download failed ({error}). Run again to resume it.") from None


def _causal_config(path: Path) -> Record:
    """Return a model's config.json, or raise `InputError` unless it is a causal language model.

    The model's code must be part of `transformers`.
    """
    from transformers.models.auto import modeling_auto

    causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    masked = modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    try:
        config = dict(json.loads(read_text(path)))
    except (ValueError, TypeError):
        raise InputError("its config.json is not a valid JSON object.") from None
    kind, saved_as = config.get("model_type"), " ".join(config.get("architectures") or [])
    # An implementation with a slash in its name is a kernel that would be fetched from the hub.
    fetches_kernel = any("implementation" in key and "/" in str(config[key]) for key in config)
    if fetches_kernel or (kind not in causal and "auto_map" in config):
        raise InputError("it needs code from its own repository, which syntaxlab never runs.")
    if "MaskedLM" in saved_as or (kind in masked and not config.get("is_decoder")):
        raise InputError(
            "it is a masked language model, which gives no probability to a sentence. Choose a "
            "causal one, such as openai-community/gpt2."
        )
    has_other_head = "For" in saved_as and "CausalLM" not in saved_as
    if kind not in causal or config.get("is_encoder_decoder") or has_other_head:
        raise InputError(f"it is a {saved_as or kind}, and not a causal language model.")
    return config


def _download(name: str, revision: str | None) -> Path:
    """Return the folder of a model in Hugging Face's cache, whose name is the model's commit.

    Its configuration is checked before any weights are downloaded.
    """
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    logging.getLogger("huggingface_hub.utils._http").setLevel(logging.ERROR)  # it logs each retry
    with _hub_errors(revision):
        config = Path(hf_hub_download(name, "config.json", revision=revision))
        _causal_config(config)
        folder = config.parent
        with disable_progress_bars() if files.weight_files(folder) else nullcontext():
            for weights in files.WEIGHTS:
                wanted = {
                    "allow_patterns": [*files.DESCRIPTIONS, weights],
                    "ignore_patterns": "*/*",
                }
                snapshot_download(name, revision=folder.name, **wanted)
                if any(folder.glob(weights)):
                    break
    return folder


def _checkpoint(name: str, path: Path, revision: str | None) -> Checkpoint:
    files.require_transformers()
    if not (is_local := path.exists()):
        path = _download(name, revision)
    elif revision:
        raise InputError("a folder has no revisions. List each checkpoint's folder under model.")
    elif not (path / "config.json").is_file():
        raise InputError("it is not a folder with a config.json, as save_pretrained writes.")
    config = _causal_config(path / "config.json")
    if not (weights := files.weight_files(path)):
        raise InputError("it has no weights in model.safetensors or pytorch_model.bin.")
    is_half = "16" in str(config.get("dtype") or config.get("torch_dtype"))
    return Checkpoint(
        location=str(path.resolve()) if is_local else name,
        resolved_revision=files.content_digest(path) if is_local else path.name,
        has_start_token=load_subwords(path).start is not None,
        parameters=sum(file.stat().st_size for file in weights) // (2 if is_half else 4),
        layers=config.get("num_hidden_layers") or config.get("n_layer") or 12,
        width=config.get("hidden_size") or config.get("n_embd") or 1024,
    )


def find_checkpoint(name: str, path: Path, revision: str | None) -> Checkpoint:
    """Return the model in the folder `path` if that exists, and else the hub's model `name`."""
    try:
        if not name:
            raise InputError(f"name a model or a folder, as in {PREFIX}openai-community/gpt2.")
        return _checkpoint(name, path, revision)
    except InputError as error:
        raise InputError(f"{PREFIX}{name}: {error}") from None
