"""Say what was run: the report's title, and the studies, sources, models and seeds."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from importlib.metadata import version

from syntaxlab.report.labels import listed
from syntaxlab.store import Record

#: The values of each setting in each study, as text.
Studies = Mapping[str, Mapping[str, list[str]]]
_LONGEST_TITLE = 70  # in characters, for several studies
MOST_NAMES = 24  # in one line of the overview. The section on each study lists them all.


def _some(names: Sequence[str], most: int) -> str:
    """Return names as a phrase such as 'a, b and c', or 'a, b and 5 more' if over `most`."""
    too_many = len(names) > most
    return listed([*names[: most - 1], f"{len(names) - most + 1} more"] if too_many else names)


def _values(studies: Studies, setting: str) -> list[str]:
    return list(dict.fromkeys(v for each in studies.values() for v in each.get(setting, [])))


def _seeds(studies: Studies) -> list[str]:
    """Return the seeds in order, or one phrase such as '0 to 9' for more than three in a row."""
    seeds = sorted(map(int, _values(studies, "seed")))
    if len(seeds) > 3 and seeds[-1] - seeds[0] == len(seeds) - 1:
        return [f"{seeds[0]} to {seeds[-1]}"]
    return list(map(str, seeds))


def title(studies: Studies, papers: Sequence[str]) -> str:
    """Return a title such as 'mine: lstm and ngram on dyck2', or one that names the `papers`."""
    if papers:
        count = f"{len(studies)} studies" if len(studies) > 1 else "one study"
        return f"The claims of {listed(papers)}, tested by {count}"
    models = _some(_values(studies, "model"), 3)
    data = _some(_values(studies, "source") or _values(studies, "test"), 3)
    whole = f"{listed(list(studies))}: " + " on ".join(filter(None, [models, data]))
    if len(studies) > 1 and len(whole) > _LONGEST_TITLE:
        return f"The studies {_some(list(studies), 5)}"
    return whole


def overview(studies: Studies, papers: Sequence[str]) -> Record:
    """Return the report's title, its date, the version of syntaxlab, and lines on what was run.

    `papers` gives the titles of the papers that the studies replicate, if they replicate any.
    """
    lines = {
        "Studies": list(studies),
        "Sources": _values(studies, "source"),
        "Tasks": _values(studies, "task"),
        "Models": _values(studies, "model"),
        "Tests": _values(studies, "test"),
        "Seeds": _seeds(studies),
    }
    return {
        "title": title(studies, papers),
        "date": f"{datetime.now().astimezone():%Y-%m-%d at %H:%M %Z}",
        "version": version("syntaxlab"),
        "lines": {name: _some(values, MOST_NAMES) for name, values in lines.items() if values},
    }
