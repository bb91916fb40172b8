"""Three questions that the paper leaves open, put as claims so that "reproduced" means yes."""

from collections.abc import Iterator
from typing import Any

from syntaxlab.papers.cagnetta2024 import rules
from syntaxlab.papers.cagnetta2024.claims.base import CURVES, Reader, rows_of, ruled
from syntaxlab.papers.cagnetta2024.claims.text import about_encoder
from syntaxlab.papers.cagnetta2024.tables.saturation import context_scaling
from syntaxlab.papers.cagnetta2024.tables.steps import loss_steps
from syntaxlab.papers.rules import Claim, Null, Premise
from syntaxlab.papers.selection import Selection
from syntaxlab.report.results import Results

_SHARING = CURVES.replace(L=3, s=2, v=20, m=5, t=7)
_ZIPF = CURVES.replace(builtin_model="cnn", L=3, s=2, v=32, m=8, t=7, zipf_level=1)


def _steps_beside_control(**where: Any) -> Reader:
    """Return a reader of the steps of two selections, of which the second is the control."""
    rows = rows_of(loss_steps, **where)
    return lambda results, control: rules.beside_control(rows(results), rows(control))


def _zipf(text: str, rule: rules.Rule) -> Claim:
    """Return a claim on Zipfian rules. It has an answer only if uniform rules give steps."""
    rows = _steps_beside_control(level=1)

    def has_plateau(*results: Results) -> bool:
        return not rules.lacks_plateau(rows(*results).query("is_control"))

    def without_zipf(_: Results, uniform: Results) -> float:
        return rule.estimate(rows(uniform, uniform)).value

    return ruled(
        f"Open question: {text}",
        None,
        rule,
        rows,
        [_ZIPF.replace(zipf=1), _ZIPF],
        "zipf_steps",
        premises=[Premise("have a plateau under equally likely rules", has_plateau)],
        null=Null("a grammar with equally likely rules", without_zipf),
    )


def claims() -> Iterator[Claim]:
    yield ruled(
        "Open question: weight sharing brings the CNN's third step forward",
        None,
        rules.SHARING_EXPLAINS,
        _steps_beside_control(),
        [_SHARING.replace(builtin_model=model) for model in ("lcn", "cnn")],
        "weight_sharing",
    )
    yield _zipf("Zipfian rules remove the plateau between steps", rules.ZIPF_SMOOTHS)
    yield _zipf("Zipfian rules turn the steps into a power law", rules.ZIPF_STRAIGHTENS)
    text = "Open question: the usable context grows as P^(1/2β) for words too"
    words = Selection({"builtin_source": "sotu", "unit": "word"})
    yield about_encoder(text, None, rules.CONTEXT_GROWS, context_scaling, words, "context_scaling")
