"""A benchmark of scoring SyntaxGym's sentences with GPT-2, against minicons."""

from functools import partial
from pathlib import Path

import numpy as np

from syntaxlab.bench.timing import Result, compare, require_agreement, seconds
from syntaxlab.errors import InputError
from syntaxlab.models.pretrained.files import local_folder
from syntaxlab.models.pretrained.finding import find_checkpoint
from syntaxlab.models.pretrained.loading import load_model
from syntaxlab.sources.corpora import collection_files
from syntaxlab.sources.suites.contents import sentence_of
from syntaxlab.sources.suites.syntaxgym import read_suite

MODEL = "openai-community/gpt2"
EVERY = 4  # every fourth item of each suite is scored
BATCH = 32  # sentences in a batch of minicons, which are sorted by length to spare it padding


def _suites() -> list[list[str]]:
    """Return the sentences of each suite, in all the conditions of the items that are used."""
    if not all(path.is_file() for path in collection_files("syntaxgym")):
        raise InputError("the benchmark syntaxgym needs its suites: syntaxlab fetch syntaxgym")
    return [
        [sentence_of(regions) for item in suite.items[::EVERY] for regions in item.values()]
        for suite in map(read_suite, collection_files("syntaxgym"))
    ]


def syntaxgym() -> Result:
    """Time both libraries on each suite in turn, and compare their scores of every sentence."""
    from minicons.scorer import IncrementalLMScorer

    suites, checkpoint = _suites(), find_checkpoint(MODEL, Path(MODEL), None)
    model = load_model({**checkpoint._asdict(), "start_token": True})
    peer = IncrementalLMScorer(str(local_folder(checkpoint.location, checkpoint.resolved_revision)))
    ours: list[float] = []
    theirs: list[float] = []

    def by_syntaxlab(texts: list[str]) -> None:
        ours.extend(map(np.sum, model.text_scores(texts)))

    def by_minicons(texts: list[str]) -> None:
        for first in range(0, len(texts), BATCH):
            batch = texts[first : first + BATCH]
            theirs.extend(peer.sequence_score(batch, lambda x: x.sum().item(), bos_token=True))

    times = []
    for suite in suites[0][:4], *suites:  # the first few sentences only warm both up
        texts = sorted(suite, key=lambda text: len(model.subwords.tokens_of(text)))
        times.append([seconds(partial(work, texts)) for work in (by_syntaxlab, by_minicons)])
    gap = require_agreement(float(np.abs(np.subtract(ours, theirs)).max()), 1e-3)
    our_time, their_time = np.sum(times[1:], 0).tolist()
    return compare(our_time, their_time, gap=gap, sentences=sum(map(len, suites)))
