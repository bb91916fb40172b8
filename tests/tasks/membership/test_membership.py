from collections import Counter
from random import Random

import numpy as np
import pytest
from oracles import bracket_depth, earley, language

from syntaxlab.grammar.language import Language
from syntaxlab.grammar.reader import parse_grammar
from syntaxlab.grammar.standard import format_grammar
from syntaxlab.grammar.surface import Surface
from syntaxlab.tasks.examples import Dataset, Examples
from syntaxlab.tasks.membership.balanced import LEGAL, draw_balanced
from syntaxlab.tasks.membership.distribution import StringDistribution
from syntaxlab.tasks.membership.mixture import FAMILIES
from syntaxlab.tasks.membership.negatives import Negatives, NoNegatives, NoRearrangements


def draw_examples(*arguments, **options):
    strings, kinds = zip(*draw_balanced(*arguments, **options), strict=True)
    return Examples.from_strings(strings, [kind == LEGAL for kind in kinds], kinds)


@pytest.mark.parametrize(
    "name", ["arithmetic", "dyck1", "dyck2", "agreement", "a_star", "a_star_b_star", "anbn"]
)
def test_labels_are_balanced_and_nltk_agrees_with_them(name):
    ours = language(name)
    text = "\n".join(
        line.rpartition(" [")[0] or line for line in format_grammar(ours.grammar).splitlines()[:-1]
    )
    theirs, examples = (
        earley(text),
        draw_examples(
            ours, StringDistribution(12, negatives="hard + near + paper"), 120, Random(0)
        ),
    )
    assert examples.labels.sum() == 60
    for string, label in zip(examples.strings(), examples.labels, strict=True):
        assert 1 <= len(string) <= 12
        assert theirs(ours.grammar.decode(string).split()) == label


def depths(mix):
    ours = language("arithmetic")
    examples = draw_examples(ours, mix, 4000, Random(0))
    depths = [bracket_depth(ours.grammar.decode(s)) for s in examples.strings()[::2]]
    return np.array(depths), examples


def test_the_papers_mix_is_mostly_flat_with_four_kinds_of_negative():
    found, examples = depths(StringDistribution(12, negatives="paper"))
    assert np.mean(found == 0) > 0.8
    assert np.mean(found > 1) < 0.03
    assert Counter(examples.kinds) == {
        "legal": 2000,
        "random": 500,
        "brackets": 500,
        "doubled": 500,
        "missing": 500,
    }


def test_deep_augmentation_and_the_depth_limit():
    assert np.mean(
        np.isin(depths(StringDistribution(12, deep=0.3, negatives="paper"))[0], [2, 3, 4])
    ) == pytest.approx(0.31, abs=0.03)
    assert set(
        depths(StringDistribution(max_length=25, max_depth=4, nesting=1, negatives="paper"))[0]
    ) == set(range(5))


def test_a_curriculum_lengthens_strings():
    examples = draw_examples(
        language("arithmetic"), StringDistribution(max_length=21), 1000, Random(0), curriculum=0.7
    )
    lengths = np.diff(examples.offsets)
    assert (len(examples), lengths[:50].max(), lengths[700:].max()) == (1000, 7, 21)


def test_near_misses_match_in_length_and_half_pass_the_bigram_scanner():
    ours, random = language("arithmetic"), Random(0)
    negatives, surface = Negatives(ours, random), Surface(ours)
    drawn = [
        negatives.draw(FAMILIES["near"], k, lambda: ours.sample_flat(21, random))
        for k in range(200)
    ]
    assert Counter(kind for _, kind in drawn) == {
        "unbalanced": 100,
        "substitution": 50,
        "indel": 50,
    }
    for string, kind in drawn:
        assert abs(len(string) - 21) == (kind == "indel")
        assert surface.bigrams_fit(string) or kind != "unbalanced"


def test_a_language_with_no_negatives_is_reported():
    with pytest.raises(NoNegatives, match="%tokens"):
        draw_examples(
            Language(parse_grammar("S -> 'a' S | 'b' S |")), StringDistribution(12), 4, Random(0)
        )


def test_examples_survive_parquet(tmp_path):
    examples = Examples.from_strings([(), (1, 0), (2,)], [1, 0, 1], ["legal", "random", "legal"])
    splits = {"train": examples, "test": examples.up_to(1)}
    Dataset(splits, "abc", 1).write(tmp_path / "d.parquet", {})
    train, test = Dataset.read(tmp_path / "d.parquet").splits.values()
    assert train.strings() == [(), (1, 0), (2,)]
    assert test.strings() == [(), (2,)]
    assert list(train.kinds) == list(examples.kinds)
    assert train.batch(np.arange(3), padding=3)[0].tolist() == [[3, 3], [1, 0], [2, 3]]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("arithmetic", "moved"), ("dyck1", "moved"), ("dyck2", "crossed"), ("agreement", "swapped")],
)
def test_no_shortcut_tells_a_rearranged_member_from_a_member(name, kind):
    ours, random, members = language(name), Random(0), []
    surface, negatives, length = Surface(ours), Negatives(ours, random), ours.nearest_length(20)

    def member():
        members.append(ours.sample(length, random))
        return members[-1]

    for turn in range(30):
        string, made = negatives.draw([kind], turn, member)
        assert made == kind and not ours.accepts(string)
        assert Counter(string) == Counter(members[-1])
        assert surface.counts_fit(string) and surface.bigrams_fit(string)


@pytest.mark.parametrize("name", ["a_star_b_star", "anbn", "flat_arithmetic", "parity"])
def test_a_language_that_the_shortcuts_decide_has_no_rearrangements(name):
    ours, random = language(name), Random(0)
    with pytest.raises(NoRearrangements):
        Negatives(ours, random).draw(
            FAMILIES["rearranged"], 0, lambda: ours.sample(ours.nearest_length(10), random)
        )


def test_kinds_of_negative_come_in_their_shares():
    mix = StringDistribution(max_length=21, nesting=1, negatives="moved + moved + stray + inserted")
    drawn = draw_balanced(ours := language("arithmetic"), mix, 400, Random(0))
    shares = {LEGAL: 200, "moved": 100, "stray": 50, "inserted": 50}
    assert Counter(kind for _, kind in drawn) == pytest.approx(shares, abs=4)
    assert all(Surface(ours).bigrams_fit(string) for string, _ in drawn)


def test_a_bracket_is_moved_even_where_few_moves_spoil_a_member():
    ours, random = language("arithmetic"), Random(0)
    negatives, member = Negatives(ours, random), lambda: ours.sample_at_depth(141, 50, random)
    assert {negatives.draw(["moved", "indel"], 0, member)[1] for _ in range(12)} == {"moved"}


def test_a_steep_curriculum_stays_on_short_strings():
    drawn = draw_balanced(
        language("a_star"), StringDistribution(6, negatives="paper"), 4000, Random(0), 1.0, power=2
    )
    first_longer = next(k for k, (string, _) in enumerate(drawn) if len(string) > 2)
    assert first_longer == pytest.approx(4000 * 2**-2 / sum(n**-2 for n in range(2, 6)), abs=20)


def test_even_choices_split_at_a_uniform_point():
    """The grammar itself seldom puts much inside the first bracket."""
    ours, random = Language(parse_grammar("S -> '(' S ')' S [0.1] | [0.9]")), Random(0)
    ends = [
        np.flatnonzero(np.cumsum(1 - 2 * np.array(ours.sample(12, random, evenly=1))) == 0)[0]
        for _ in range(3000)
    ]
    assert np.bincount(ends)[1::2] / 3000 == pytest.approx([1 / 6] * 6, abs=0.03)


def test_the_recursive_sampler_has_the_grammars_own_shares():
    ours = Language(parse_grammar("S -> 'a' S [0.5] | 'a' [0.5]\n%tokens 'b'"))
    drawn = draw_balanced(
        ours, StringDistribution(max_length=3, sampler="recursive"), 6000, Random(0)
    )
    lengths = np.bincount([len(string) for string, kind in drawn if kind == LEGAL])
    assert lengths[1:] / 3000 == pytest.approx([4 / 7, 2 / 7, 1 / 7], abs=0.03)


def test_deep_strings_may_be_longer_than_the_rest():
    mix = StringDistribution(12, max_depth=1, deep=0.5, deep_length=17)
    drawn = draw_balanced(ours := language("arithmetic"), mix, 600, Random(0))
    shapes = {(len(s) > 12, ours.depth(s) > 1) for s, kind in drawn if kind == LEGAL}
    assert shapes == {(False, False), (False, True), (True, True)}
