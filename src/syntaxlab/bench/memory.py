"""Benchmarks of the stack RNN and the tape RNN, in compiled code against plain PyTorch."""

import copy
from functools import partial

import torch

from syntaxlab.bench.steps import train_in_turn
from syntaxlab.bench.timing import Result, compare, in_turn, require_agreement
from syntaxlab.models.memory.controller import MemoryRNN
from syntaxlab.models.stack_rnn import StackRNN
from syntaxlab.models.tape_rnn import TapeRNN
from syntaxlab.numerics.rng import array_rng
from syntaxlab.spec.recipe import Recipe
from syntaxlab.tasks.classification import Classification
from syntaxlab.tasks.examples import Dataset, Examples

MODELS = {"stack_rnn": StackRNN, "tape_rnn": TapeRNN}
ROUNDS, BATCH, LENGTH = 20, 64, 40
TEST_STRINGS, TEST_LENGTH = 16, 1000


def _both_forms(kind: str) -> tuple[MemoryRNN, MemoryRNN]:
    """Return a model of bit strings that runs compiled code, and a copy that runs plain PyTorch."""
    torch.manual_seed(0)
    ours = MODELS[kind](2, 1, 64, 8)
    plain = copy.deepcopy(ours)
    plain.wants_kernel = False
    return ours, plain


def train(kind: str) -> Result:
    """Time a training step, with its optimiser, on the parity of random strings of bits."""
    bits = array_rng(0, "bench").integers(2, size=((ROUNDS + 1) * BATCH, LENGTH))
    examples = Examples.from_matrix(bits, bits.sum(1) % 2)
    data = Dataset({"train": examples, "validation": examples}, ["0", "1"], outputs=1)
    times, gap = train_in_turn(_both_forms(kind), Classification(data), Recipe(batch=BATCH), ROUNDS)
    return compare(*times, gap=gap, note="gap in loss over the timed steps")


@torch.no_grad()
def infer(kind: str) -> Result:
    """Time the logits at every position of a batch of long strings."""
    models, tokens = _both_forms(kind), torch.randint(2, (TEST_STRINGS, TEST_LENGTH))
    logits: dict[MemoryRNN, torch.Tensor] = {}

    def predict(model: MemoryRNN) -> None:
        logits[model] = model.position_logits(tokens)

    ours, plain = in_turn(*(partial(predict, model) for model in models), rounds=1)
    gap = float((logits[models[0]] - logits[models[1]]).abs().max())
    return compare(ours, plain, gap=require_agreement(gap, 1e-4))
