"""The meanings of the columns in the tables of the task `transduction`."""

from collections.abc import Mapping

from syntaxlab.measures.test_sets.output_columns import BASELINES, OF_OUTPUT, SCORES
from syntaxlab.spec.guides import WILSON, TableGuide, interval

_TEST = (
    "The test: `held_out` is the test split, `longer` has inputs longer than those of training, "
    "and `withheld` has the questions that training leaves out. Any other is one of the study's "
    "`tests`."
)
_BESIDE = {
    **{
        f"baseline_{name}_{score}": f"The value of `{score}` for {baseline}."
        for name, baseline in BASELINES.items()
        for score in SCORES
    },
    "seen_in_training": "The share of the test's inputs that also occur in training.",
}
_OF_PAIRS = {
    "examples": "The number of pairs of an input and an output.",
    **SCORES,
    **interval("`exact_match`", WILSON),
    **_BESIDE,
    "unseen_accuracy": "The exact match on the inputs that do not occur in training.",
    "no_verdict": "The number of inputs that were too long for the model, or on which it gave "
    "NaN. They count as wrong.",
}
_PAPER = {
    "paper_token_accuracy": "The token accuracy of the best seed that Delétang et al. report for "
    "this task and model. It is given only for the test `longer`, under their protocol."
}
_RULES = {"hierarchical": "moves the main auxiliary", "linear": "moves the first auxiliary"}
_OF_RULES = {
    f"{rule}_{score}": f"The share of questions that {how} the {rule} rule, which {moves}."
    for score, how in (("first_token", "begin according to"), ("exact_match", "wholly follow"))
    for rule, moves in _RULES.items()
}
_OTHER = {"other_first_token": "The share of questions that begin as neither rule says."}


def _over_seeds(scores: Mapping[str, str]) -> dict[str, str]:
    """Return the meanings of the columns that sum up each of these scores over seeds."""
    return {"test": _TEST, "seeds": "The number of seeds."} | {
        f"{prefix}_{score}": f"{meaning} This is its {summary} over seeds."
        for score, meaning in scores.items()
        for prefix, summary in (("mean", "mean"), ("best", "highest value"))
    }


GUIDES = {
    "transduction": TableGuide(
        "Each row scores a run's outputs on one test.",
        {
            "test": _TEST,
            **_OF_PAIRS,
            "token_accuracy": f"{SCORES['token_accuracy']} For the test `longer`, it is the mean "
            "of that share over the lengths.",
            **_PAPER,
        },
        keys=("test",),
    ),
    "transduction_length": TableGuide(
        "Each row scores a run's outputs on the inputs of one length in one test.",
        {"test": _TEST, "input_length": OF_OUTPUT["input_length"], **_OF_PAIRS},
        keys=("test", "input_length"),
    ),
    "transduction_summary": TableGuide(
        "Each row sums up one model's scores on one test, over all seeds.",
        {**_over_seeds(SCORES), **_PAPER, **_BESIDE},
        keys=("test",),
    ),
    "transduction_items": TableGuide(
        "Each row is a run's result on one pair of a test that its source provides.",
        {
            "test": _TEST,
            "item": "The pair's place in its test, counted from 0.",
            "seen_in_training": "Whether the input also occurs in training.",
            "no_verdict": "Whether the input was too long for the model, or the model gave NaN.",
            **OF_OUTPUT,
        },
        keys=("test", "item"),
    ),
    "question_formation": TableGuide(
        "Each row says how often a run's questions follow each rule, on one test. The two rules "
        "agree on the test `held_out`.",
        {"test": _TEST, "examples": "The number of questions.", **_OF_RULES, **_OTHER},
        keys=("test",),
    ),
    "question_formation_summary": TableGuide(
        "Each row sums up how often one model follows each rule on one test, over all seeds.",
        {**_over_seeds(_OF_RULES), **_OTHER},
        keys=("test",),
    ),
}
