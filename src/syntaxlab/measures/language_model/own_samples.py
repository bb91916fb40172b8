"""How many of a language model's own samples are grammatical, beside two controls."""

from syntaxlab.grammar.language import Language
from syntaxlab.numerics.rng import scalar_rng
from syntaxlab.store import Record
from syntaxlab.training.run import Run


def sample_scores(run: Run, language: Language, count: int, test_lengths: list[int]) -> Record:
    """Sample `count` strings from a model, and return the grammatical share and two controls.

    `random_grammatical` is that share for uniformly random strings as long as the test strings,
    which is high if the grammar accepts almost anything. `copied_samples` is the share of samples
    that are training strings, which is high if the model has memorised them.
    """
    random = scalar_rng(run.seed, "random strings")
    drawn = run.on_strings().sample(count, 2 * run.task.longest)
    ended = [run.encode(words) for words in drawn if words is not None]
    copied, alphabet = run.seen_in_training(ended), range(len(language.tokens))
    noise = (random.choices(alphabet, k=n) for n in random.choices(test_lengths, k=count))
    return {
        "grammatical": sum(map(language.accepts, ended)) / count,
        "random_grammatical": sum(map(language.accepts, noise)) / count,
        "copied_samples": sum(string in copied for string in ended) / count,
        "samples": count,
    }
