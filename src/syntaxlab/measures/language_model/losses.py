"""A language model's loss beside the exact optimum, in all and by position and depth."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

import numpy as np
import pyarrow as pa
import torch

from syntaxlab.errors import InputError
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.grammar.oracle import MAX_LENGTH
from syntaxlab.measures.language_model.specs import LanguageModel
from syntaxlab.numerics.devices import device_of
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.spec.abilities import CHART, TEXT
from syntaxlab.store import Record
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.next_token.from_language import members
from syntaxlab.tasks.next_token.objective import divergences, position_logits
from syntaxlab.tasks.next_token.sampler import oracle_of
from syntaxlab.training.run import Run

SCHEMA = schema(
    "by:str value:int loss:float entropy:float kl:float low:float high:float illegal:float "
    "sampled_loss:float tokens:int grammatical:float samples:int"
)
_COLUMNS = "loss", "entropy", "kl", "illegal", "sampled_loss"
Truth = Callable[[Tokens], np.ndarray]


def _scores(run: Run, strings: list[Tokens], truth: Truth | None) -> list[np.ndarray]:
    """For each string, [position, `_COLUMNS`].

    With the truth, loss is the mean over every token that might come next, and not only that of the
    one drawn. So it is exactly entropy plus KL, and the KL is never negative.
    """
    found = {}
    for string, logs in run.log_probabilities(strings):
        targets = [*string, len(run.vocabulary)][: len(string) + run.outputs - len(run.vocabulary)]
        sampled = -logs[range(len(targets)), targets]
        columns = [sampled, *np.full((3, len(sampled)), np.nan)]
        if truth:
            illegal = (exact := truth(string)) == -np.inf
            entropy, kl = -divergences(exact, np.zeros_like(exact)), divergences(exact, logs)
            columns = [entropy + kl, entropy, kl, (np.exp(logs) * illegal).sum(1)]
        found[string] = np.column_stack([*columns, sampled])
    return [found[string] for string in strings]


def _means(by: str, value: int | None, parts: list[np.ndarray]) -> Record:
    """Over tokens. The interval is over strings: of the KL, or of the loss where there is none."""
    sums, counts = np.array([part.sum(0) for part in parts]), np.array(list(map(len, parts)))
    means = sums.sum(0) / counts.sum()
    k = _COLUMNS.index("loss" if np.isnan(means[1]) else "kl")
    half = 1.96 * np.linalg.norm(sums[:, k] - means[k] * counts) / counts.sum()
    bounds = {"low": max(0, means[k] - half), "high": means[k] + half} if len(parts) > 1 else {}
    named = dict(zip(_COLUMNS, means, strict=True))
    return {"by": by, "value": value, **named, **bounds, "tokens": counts.sum()}


def _by_position(by: str, scores: list[np.ndarray]) -> Iterator[Record]:
    """Position 1 is the first token."""
    for k in range(max(map(len, scores), default=0)):
        yield _means(by, k + 1, [each[k : k + 1] for each in scores if len(each) > k])


def _by_depth(run: Run, strings: list[Tokens], scores: list[np.ndarray]) -> list[Record]:
    language, groups = run.language, defaultdict(list)
    with suppress(InputError):  # too costly for this grammar
        depths = {string: language.depth(string) for string in set(strings)}
        for string, each in zip(strings, scores, strict=True):
            groups[depths[string]].append(each)
    return [_means("depth", depth, groups[depth]) for depth in sorted(groups)]


def _longer(run: Run, count: int) -> list[np.ndarray]:
    """Strings of up to twice the training length, against the grammar with no cap on length."""
    language, random, cap = run.language, scalar_rng(run.seed, "longer"), run.task.longest
    most = min(2 * cap, MAX_LENGTH, getattr(run.model, "max_length", MAX_LENGTH))
    lengths = list(filter(language.has_length, range(cap + 1, most + 1)))
    strings = [language.sample(random.choice(lengths), random) for _ in range(count) if lengths]
    return _scores(run, strings, oracle_of(language).next_tokens) if strings else []


@torch.no_grad()
def generate(run: Run, count: int) -> list[Tokens | None]:
    """The model's own strings. None for one that gives NaN, or is twice as long as any read."""
    most = min(2 * run.task.longest, getattr(run.model, "max_length", MAX_LENGTH))
    tokens, end = torch.zeros(count, 1, dtype=torch.long), len(run.vocabulary)
    ended: list[Tokens | None] = []
    for length in range(most + 1):
        shown = tokens[:, : max(1, length)].to(device_of(run.model))
        chances = position_logits(run.model, shown, run.outputs)[:, length].softmax(1).cpu()
        tokens, chances = (part[~chances.isnan().any(1)] for part in (tokens, chances))
        tokens = torch.cat([tokens[:, :length], chances.multinomial(1)], 1)
        ended += map(tuple, tokens[tokens[:, -1] == end, :-1].tolist())
        if not len(tokens := tokens[tokens[:, -1] != end]):
            break
    return ended + [None] * (count - len(ended))


def measure(run: Run, spec: LanguageModel) -> pa.Table:
    strings, offers = run.data.splits["test"].strings(), run.task.source.offers
    truth = members(run.language, run.task, Random()).truth if CHART in offers else None
    scores = _scores(run, strings, truth)
    overall = {**_means("all", None, scores)}
    if TEXT not in offers and (count := spec.own_samples):
        legal = (s is not None and run.language.accepts(s) for s in generate(run, count))
        overall |= {"grammatical": sum(legal) / count, "samples": count}
    rows = [overall, *_by_position("position", scores)]
    if truth and run.language.nesting.pivots:
        rows += _by_depth(run, strings, scores)
    if truth and not run.task.even_lengths:
        rows += _by_position("position in longer strings", _longer(run, spec.longer))
    return from_rows(rows, SCHEMA)
