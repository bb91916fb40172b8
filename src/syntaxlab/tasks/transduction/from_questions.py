"""Examples of the task `transduction` for question formation."""

from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.sources import questions
from syntaxlab.tasks.examples import Dataset
from syntaxlab.tasks.transduction.examples import dataset
from syntaxlab.tasks.transduction.specs import QuestionTransduction


def of_questions(task: QuestionTransduction) -> Dataset:
    """Draw a data set whose test split holds questions like those of training.

    A fourth split, `withheld`, holds the questions on which the two rules differ. Validation has
    none of those, so the choice of weights cannot favour either rule.
    """
    samplers = {
        "train": questions.training_pair,
        "validation": questions.training_pair,
        "test": questions.familiar_question,
        "withheld": questions.withheld_question,
    }
    splits = {}
    for split, draw in samplers.items():
        random = scalar_rng(task.sample_seed, split)
        count = int(task.P) if split == "train" else task.held_out
        splits[split] = [draw(random) for _ in range(count)]
    return dataset(splits, questions.TOKENS, task.computation_steps)
