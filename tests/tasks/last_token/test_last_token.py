import numpy as np
import pytest

from syntaxlab.errors import InputError
from syntaxlab.sources import corpus
from syntaxlab.sources.hierarchy import rhm_of
from syntaxlab.sources.languages import language_of
from syntaxlab.sources.specs import Corpus, Rhm
from syntaxlab.tasks.last_token import from_corpus as text_task
from syntaxlab.tasks.last_token import positions
from syntaxlab.tasks.last_token.from_rhm import last_token
from syntaxlab.tasks.last_token.specs import CorpusLastToken, RhmLastToken
from syntaxlab.tasks.membership.from_rhm import membership
from syntaxlab.tasks.root.from_rhm import root


def task(P, held_out, sample_seed=0, t=None, **shape):
    return RhmLastToken(
        source=Rhm(**shape), P=P, held_out=held_out, longest=t or 7, sample_seed=sample_seed, t=t
    )


@pytest.mark.parametrize(
    "shape",
    [{"L": 2, "v": 8}, {"L": 3}, {"L": 3, "s": 3, "m": 30}],
    ids=["dense", "sparse", "over 2^64"],
)
def test_rhm_splits_are_disjoint(shape):
    data = root(task(400, 500, **shape))
    strings = [string for split in data.splits.values() for string in split.strings()]
    assert len(data.splits["train"]) == 400
    assert len(set(strings)) == len(strings) > 500
    assert (rhm_of(Rhm(**shape)).shape.sentences > 2**64) == (shape.get("s") == 3)


def test_the_label_is_the_next_token_and_the_grammar_can_stay_fixed():
    whole = root(task(50, 2)).splits["train"].strings()
    cut = last_token(task(50, 2, t=3)).splits["train"]
    assert [(*s, y) for s, y in zip(cut.strings(), cut.labels, strict=True)] == [
        s[-4:] for s in whole
    ]
    other = root(task(50, 2, 1)).splits["train"].strings()
    assert other != whole
    assert all(map(language_of(Rhm()).accepts, other))


def test_too_many_sentences_are_refused_unless_rules_are_zipfian():
    with pytest.raises(InputError, match="P = 600 is too large: the grammar has 512 sentences"):
        root(task(600, 10, L=2, v=8))
    assert len(root(task(600, 10, L=2, v=8, zipf=1.0)).splits["train"]) == 600


def test_rhm_membership_labels_follow_the_chart():
    examples = membership(small := task(200, 2, v=8, m=3)).splits["train"]
    assert [language_of(small.source).accepts(s) for s in examples.strings()] == list(
        examples.labels == 1
    )
    assert examples.labels.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("size", [650, 6000, 60_000])
def test_text_splits_share_no_character_and_each_context_has_the_same_targets(size):
    covered = []
    for split in "train", "validation", "test":
        ends = positions.draw_targets(size, split, positions.count_targets(size, split), 0)
        covered.append(set((ends[:, None] - np.arange(positions.MAX_CONTEXT + 1)).ravel()))
    assert len(set.union(*covered)) == sum(map(len, covered)) == size


def test_windows_are_the_texts_own_across_pieces(tmp_path):
    text = "".join(np.random.default_rng(0).choice(list("aé😀\n"), (1 << 20) + 500))
    (path := tmp_path / "t.txt").write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    loaded, ends = corpus.Corpus(path), np.array([5, 1 << 20, (1 << 20) + 3, len(text) - 1])
    assert ["".join(loaded.vocabulary[k] for k in row) for row in loaded.windows(ends, 5)] == [
        text[end - 5 : end + 1] for end in ends
    ]
    tasks = (
        CorpusLastToken(source=Corpus(path="t.txt"), P=20, held_out=5, longest=t, t=t)
        for t in (1, 7)
    )
    short, long = (text_task.last_token(each, tmp_path).splits["test"] for each in tasks)
    assert short.labels.tolist() == long.labels.tolist()
