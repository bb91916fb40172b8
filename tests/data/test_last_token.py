import numpy as np
import pytest

from syntaxlab.data import corpus, hierarchy
from syntaxlab.data.sources import language_of, rhm_of
from syntaxlab.errors import InputError
from syntaxlab.plan.registry import RHM


def source(**changes):
    return {"kind": "rhm", **RHM, "grammar_seed": 0, **changes}


@pytest.mark.parametrize(
    "shape",
    [{"L": 2, "v": 8}, {"L": 3}, {"L": 3, "s": 3, "m": 30}],
    ids=["dense", "sparse", "over 2^64"],
)
def test_rhm_splits_are_disjoint(shape):
    data = hierarchy.root(source(**shape), P=400, held_out=500, sample_seed=0)
    strings = [string for split in data.splits.values() for string in split.strings()]
    assert len(data.splits["train"]) == 400
    assert len(set(strings)) == len(strings) > 500
    assert (rhm_of(source(**shape)).shape.sentences > 2**64) == (shape.get("s") == 3)


def test_the_label_is_the_next_token_and_the_grammar_can_stay_fixed():
    whole = hierarchy.root(source(), 50, 2, 0).splits["train"].strings()
    cut = hierarchy.last_token(source(), 50, 2, 0, t=3).splits["train"]
    assert [(*s, y) for s, y in zip(cut.strings(), cut.labels, strict=True)] == [
        s[-4:] for s in whole
    ]
    other = hierarchy.root(source(), 50, 2, 1).splits["train"].strings()
    assert other != whole
    assert all(map(language_of(source()).accepts, other))


def test_too_many_sentences_are_refused_unless_rules_are_zipfian():
    with pytest.raises(InputError, match="P = 600 is too large: the grammar has 512 sentences"):
        hierarchy.root(source(L=2, v=8), 600, 10, 0)
    assert len(hierarchy.root(source(L=2, v=8, zipf=1.0), 600, 10, 0).splits["train"]) == 600


def test_rhm_membership_labels_follow_the_chart():
    examples = hierarchy.membership(small := source(v=8, m=3), 200, 2, 0).splits["train"]
    assert [language_of(small).accepts(s) for s in examples.strings()] == list(examples.labels == 1)
    assert examples.labels.mean() == pytest.approx(0.5, abs=0.02)


def test_text_splits_share_no_character_and_each_context_has_the_same_targets():
    size, covered = 50_000, []
    for split in "train", "validation", "test":
        ends = corpus.targets(size, split, corpus.room(size, split), 0)
        covered.append(set((ends[:, None] - np.arange(corpus.MAX_CONTEXT + 1)).ravel()))
    assert len(set.union(*covered)) == sum(map(len, covered)) == size


def test_windows_are_the_texts_own_across_pieces(tmp_path):
    text = "".join(np.random.default_rng(0).choice(list("aé😀\n"), (1 << 20) + 500))
    (path := tmp_path / "t.txt").write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    loaded, ends = corpus.Corpus(path), np.array([5, 1 << 20, (1 << 20) + 3, len(text) - 1])
    assert ["".join(loaded.vocabulary[k] for k in row) for row in loaded.windows(ends, 5)] == [
        text[end - 5 : end + 1] for end in ends
    ]
    short, long = (corpus.last_token(path, 20, 5, 0, t).splits["test"] for t in (1, 7))
    assert short.labels.tolist() == long.labels.tolist()
