"""Loads a pretrained model from this machine's files, and never runs code that came with it."""

import functools
import os
from typing import Any

import torch

from syntaxlab.errors import InputError
from syntaxlab.models.pretrained.files import local_folder
from syntaxlab.models.pretrained.network import is_causal
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.models.pretrained.subwords import Subwords, load_subwords
from syntaxlab.store import Record

_SAFELY = {"dtype": torch.float32, "trust_remote_code": False}


def _fuse_gelu(module: torch.nn.Module) -> None:
    """Replace GPT-2's GELU, which is spelled out in eight operations, by torch's equal one."""
    for parent in list(module.modules()):
        for name, child in list(parent.named_children()):
            if type(child).__name__ == "NewGELUActivation":
                setattr(parent, name, torch.nn.GELU(approximate="tanh"))


@functools.lru_cache(maxsize=1)
def _loaded(location: str, resolved_revision: str, device: str) -> tuple[Any, Subwords]:
    folder = local_folder(location, resolved_revision)
    os.environ["USE_HUB_KERNELS"] = "NO"  # some architectures would fetch code from the hub
    from safetensors import SafetensorError
    from transformers import AutoModelForCausalLM, logging

    logging.disable_progress_bar()
    try:
        module, report = AutoModelForCausalLM.from_pretrained(
            folder, local_files_only=True, output_loading_info=True, **_SAFELY
        )
    except (SafetensorError, ValueError) as error:
        raise InputError(f"{location}: it cannot be loaded: {error!s:.200}") from None
    if missing := report["missing_keys"]:  # which `transformers` would fill with random numbers
        raise InputError(f"{location}: its files lack the weights {min(missing)}.")
    if not is_causal(module := module.to(device).eval()):
        raise InputError(f"{location}: it sees later tokens, so it is not a causal language model.")
    _fuse_gelu(module)
    return module, load_subwords(folder)


def load_model(settings: Record, device: str = "cpu") -> PretrainedOnStrings:
    """Load the model that the stored settings of a `Pretrained` describe, in float32."""
    module, subwords = _loaded(settings["location"], settings["resolved_revision"], device)
    return PretrainedOnStrings(module, subwords, settings["start_token"])


def with_fresh_weights(module: Any, seed: int) -> Any:
    """Return a model of the same architecture, initialised as it would be for pre-training."""
    from transformers import AutoModelForCausalLM

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return AutoModelForCausalLM.from_config(module.config, **_SAFELY).eval()
