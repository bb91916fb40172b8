"""Greedy decoding of a model's output for each input. Nothing here is given a right answer."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from syntaxlab.numerics.devices import device_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.string_pairs import StringPair
from syntaxlab.tasks.classification import NO_VERDICT
from syntaxlab.tasks.next_token.objective import position_logits
from syntaxlab.tasks.transduction.batches import in_batches, told_input_lengths
from syntaxlab.tasks.transduction.examples import encoded
from syntaxlab.tasks.transduction.specs import Transduction

#: A model's token at each place of its output, with None where it predicts the end.
Answer = tuple[str | None, ...]


def before_end(answer: Answer) -> tuple[str, ...]:
    return tuple(filter(None, itertools.takewhile(bool, answer)))


def _likeliest(logits: Tensor) -> Tensor:
    return logits.argmax(-1).masked_fill(logits.isnan().any(-1), NO_VERDICT)


def _fill_blanks(model: Any, prompts: Tensor, inputs: Tensor, steps: int, outputs: int) -> Tensor:
    """Return the likeliest token [B, steps] at each blank.

    `prompts` [B, T] end in the first blank, and `inputs` [B] holds the lengths of their inputs.
    """
    tokens = torch.cat([prompts, prompts[:, -1:].expand(-1, steps - 1)], 1)
    told = told_input_lengths(model, inputs)
    return _likeliest(position_logits(told, tokens, outputs)[:, -steps:])


def _generate(model: Any, prompts: Tensor, inputs: Tensor, steps: int, outputs: int) -> Tensor:
    """Return the greedy tokens [B, steps] after `prompts`. A row that has ended repeats the end.

    A model with the method `read_on` carries its state from step to step. Any other reads its
    unfinished rows again at each step.
    """
    end, start, state = outputs - 1, prompts.shape[1], None
    tokens = torch.cat([prompts, prompts.new_full((len(prompts), steps), end)], 1)
    going = torch.ones_like(prompts[:, 0], dtype=torch.bool)
    for place in range(start, start + steps):
        if hasattr(model, "read_on"):
            unread = prompts if state is None else tokens[:, place - 1 : place].clamp(min=0)
            logits, state = model.read_on(unread, state)
            logits = logits[going]
        else:
            told = told_input_lengths(model, inputs[going])
            logits = position_logits(told, tokens[going, :place], outputs)[:, -1]
        tokens[going, place] = _likeliest(logits)
        going = (tokens[:, place] != end) & (tokens[:, place] != NO_VERDICT)
        if not going.any():
            break
    return tokens[:, start:]


@torch.no_grad()
def decode(
    model: Any,
    task: Transduction,
    vocabulary: Sequence[str],
    inputs: Sequence[tuple[str, ...]],
    caps: Sequence[int],
) -> list[Answer | None]:
    """Return the model's answer to each input, which has as many places as that input's cap.

    Where the task fixes the length of an output, that length replaces the cap. An answer is None if
    the model's logits are NaN, or if it reaches the model's `max_length` before its end. Inputs are
    batched by length, so none is padded.
    """
    model.eval()
    if task.fixed_length:
        transducer: Any = language_of(task.source)
        caps = [transducer.output_length(len(each)) for each in inputs]
    prompts = encoded((StringPair(each, ()) for each in inputs), vocabulary, task.computation_steps)
    before_blank = np.diff(prompts.offsets) - 1
    spellings, sizes = [*vocabulary, None], before_blank + np.array(caps, int)
    method = _fill_blanks if task.output_mode == "blanks" else _generate
    answers: list[Answer | None] = [None if cap else () for cap in caps]
    for length in np.unique(before_blank):
        for rows in in_batches(np.flatnonzero(before_blank == length), sizes, len(spellings)):
            steps = int(min(sizes[rows[0]], getattr(model, "max_length", math.inf)) - length)
            if steps < 1:
                continue
            arrays = prompts.batch(rows, padding=0)
            batch, _, lengths = (torch.from_numpy(each).to(device_of(model)) for each in arrays)
            chosen = method(model, batch, lengths, steps, len(spellings)).tolist()
            for row, numbers in zip(rows, chosen, strict=True):
                numbers = numbers[: caps[row]]
                is_whole = len(numbers) == caps[row] or len(vocabulary) in numbers
                if is_whole and NO_VERDICT not in numbers:
                    answers[row] = tuple(spellings[number] for number in numbers)
    return answers
