from random import Random

import pytest

from syntaxlab.sources.repeats import repeated_spans, without_spans


def words(count, seed=100):
    random = Random(seed)
    return ["".join(random.choices("abcdefghé", k=random.randint(3, 7))) for _ in range(count)]


def sentences(count):
    return [" ".join(words(6, seed)) + "." for seed in range(100, 100 + count)]


def deduplicated(text, piece=1 << 20):
    pieces = [text[k : k + piece] for k in range(0, len(text), piece)]
    return "".join(without_spans(pieces, repeated_spans(lambda: pieces)))


@pytest.mark.parametrize("piece", [37, 1000, 1 << 20])
@pytest.mark.parametrize("separator", ["\n", " ", "\n\n"])
def test_each_sentence_of_a_shuffled_text_is_kept_once(separator, piece):
    copies = sentences(40) * 4
    Random(100).shuffle(copies)
    kept = deduplicated("".join(each + separator for each in copies), piece)
    assert kept.split() == " ".join(dict.fromkeys(copies)).split()


def test_a_sentence_is_a_repeat_however_it_is_wrapped():
    first, *others = sentences(4)
    rewrapped = first.replace(" ", "\n")
    assert deduplicated(" ".join([first, *others, rewrapped, ""])).split() == (
        " ".join([first, *others]).split()
    )


def test_short_lines_that_recur_in_new_text_are_kept():
    text = "".join(f"KING RICHARD III:\n{line}\nYes.\n\n" for line in sentences(50))
    assert deduplicated(text) == text


def test_copies_leave_no_heap_of_short_lines():
    lines = [line for each in sentences(200) for line in ("ROMEO:", each, "")]
    copies = [line for seed in range(100, 109) for line in Random(seed).sample(lines, len(lines))]
    assert deduplicated("\n".join(lines + copies)).count("ROMEO:") == pytest.approx(200, abs=5)


@pytest.mark.parametrize("piece", [50, 700, 1 << 20])
def test_a_passage_is_found_in_a_text_with_no_line_breaks_or_stops(piece):
    passage, before, between, after = (words(200, seed) for seed in range(100, 104))
    kept = deduplicated(" ".join(before + passage + between + passage + after), piece)
    assert kept.startswith(" ".join(before + passage + between))
    assert kept.endswith(" ".join(after))
    assert all(kept.count(" ".join(passage[k : k + 12])) == 1 for k in range(189))
    assert set(kept.split()) == {*before, *passage, *between, *after}
