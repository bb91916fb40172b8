"""The measure `in_context`: how much of a grammar a pretrained model learns from k sentences."""

import numpy as np
import pyarrow as pa

from syntaxlab.errors import NotApplicable
from syntaxlab.grammar.cfg import Tokens
from syntaxlab.measures.language_model import losses, of_pretrained
from syntaxlab.measures.language_model.specs import InContext
from syntaxlab.models.interface import StringModel
from syntaxlab.models.ngram import NGram
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store.schema import from_rows, schema
from syntaxlab.tasks.examples import Examples
from syntaxlab.tasks.next_token.from_language import exact_sampler
from syntaxlab.training.pretrained import PretrainedRun
from syntaxlab.training.string_model import ModuleOnStrings

SCHEMA = schema(
    "kl:float low:float high:float loss:float entropy:float illegal:float ngram_kl:float "
    "ngram_low:float ngram_high:float seen_in_context:float strings:int tokens:int no_verdict:int"
)
#: Kneser-Ney's usual discount. To tune it would take more sentences than the model has seen.
DISCOUNT = 0.75


def ngram_of(sentences: list[Tokens], words: tuple[str, ...], order: int) -> StringModel:
    """Return a Kneser-Ney n-gram model of these sentences, which is uniform if there are none."""
    model = NGram(len(words), len(words) + 1, 0, every_position=True, order=order)
    examples = Examples.from_strings(sentences or [()], [0] * max(1, len(sentences)))
    model.fit(examples, examples)
    # With no sentences, discounting the one stand-in entirely leaves the uniform distribution.
    model.chosen = model.chosen.new_tensor([order - 1, DISCOUNT if sentences else 1])
    return ModuleOnStrings(model, words, len(words) + 1)


def measure(run: PretrainedRun, spec: InContext) -> pa.Table:
    """Return the KL from the grammar of the model, and of an n-gram, after the same sentences.

    Each test string has its own context, so the interval covers the choice of both. The test
    strings are the same for every size of context, and a larger context extends a smaller one.
    """
    if not (sampler := exact_sampler(run.task)):
        raise NotApplicable("the exact distribution of these strings is not known")
    model, language, truth = run.on_strings(), sampler.language, sampler.truth
    ours: list[np.ndarray] = []
    of_ngram: list[np.ndarray] = []
    seen = []
    for number in range(spec.strings):
        sampler.random = scalar_rng(run.seed, "in context", number)
        string, *context = (sampler() for _ in range(1 + spec.context_sentences))
        shown = list(map(run.words, context))
        ours += of_pretrained.scores_against_truth(model, language.tokens, [string], truth, shown)
        ngram = ngram_of(context, language.tokens, spec.ngram_order)
        of_ngram += losses.scores_against_truth(ngram, language, [string], truth)
        seen.append(string in context)
    baseline = losses.mean_scores(of_ngram)
    row = {f"ngram_{name}": baseline.get(name) for name in ("kl", "low", "high")}
    row.update(of_pretrained.overall_scores(ours))
    row |= {"seen_in_context": np.mean(seen), "strings": spec.strings}
    return from_rows([row], SCHEMA)
