"""Fresh weights for the untrained control of a user's model, whose constructor may load weights."""

import copy
from collections.abc import Callable, Iterator

import torch
from torch import nn

from syntaxlab.errors import NotApplicable
from syntaxlab.numerics.rng import derive


def _unseeded(model: nn.Module, twin: nn.Module) -> Iterator[str]:
    """Yield the names of parameters that are equal in two models built with different seeds.

    These were probably loaded from a file. Tensors that hold one value, such as zeros, are skipped.
    """
    for (name, ours), theirs in zip(model.named_parameters(), twin.parameters(), strict=True):
        if torch.equal(ours, theirs) and len(ours.unique()) > 1:
            yield name


def _reset_owners(model: nn.Module, names: list[str], seed: int) -> None:
    """Reinitialise each layer that holds a named parameter, if it has `reset_parameters`."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(derive(seed, "reset"))
        for owner in dict.fromkeys(name.rpartition(".")[0] for name in names):
            layer = model.get_submodule(owner)
            for method in "reset_parameters", "_reset_parameters":
                getattr(layer, method, lambda: None)()


def with_fresh_weights(build: Callable[[int], nn.Module], seed: int) -> nn.Module:
    """Return an untrained model from `build(seed)`, reinitialising any pre-trained weights in it.

    A parameter counts as pre-trained if it is the same for two seeds. Raise `NotApplicable` if such
    a parameter cannot be reinitialised, or if the model has no parameters.
    """
    # A function may return the very module that was trained, so only copies are changed.
    model, twin = (copy.deepcopy(build(each)) for each in (seed, derive(seed, "twin")))
    if not list(model.parameters()):
        raise NotApplicable("the model has no parameters, so it has no untrained control")
    loaded = list(_unseeded(model, twin))
    _reset_owners(model, loaded, seed)
    _reset_owners(twin, loaded, derive(seed, "twin"))
    if kept := next(_unseeded(model, twin), None):
        raise NotApplicable(
            f"the parameter {kept} is the same for every seed and its layer has no "
            "reset_parameters(), so the model has no untrained control"
        )
    return model
