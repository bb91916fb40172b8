"""Planted results with other models, one seed or missing runs, and checks of a drawn figure."""

import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa
from matplotlib.text import Text
from planted import OF_SOURCE, Planted, planted

from syntaxlab.papers import published
from syntaxlab.report.figures import writer
from syntaxlab.report.results import Results
from syntaxlab.usercode.loading import call, load


class Partial(Planted):
    """Planted results, in which a file whose name starts with "absent" does not exist."""

    @property
    def _absent(self):
        return {each.file for each in self._all() if each.file.startswith("absent")}

    def _table(self, measure, file):
        return (Results if file.startswith("absent") else Planted)._table(self, measure, file)


def varied(results, models=("net",), sources=("mine",), seeds=(0, 1), absent=lambda *_: False):
    """Return a copy of planted results for each model and source, with only some of the seeds.

    A result is missing if `absent(measure, coordinates)` is true.
    """
    outputs = {}
    for measure, listed in results.outputs.items():
        copies = {}
        for source, model, (file, where, settings) in itertools.product(sources, models, listed):
            where = where | {"source": source}
            if "run" in where:
                where |= {"model": model, "run": f"{where['run']}-{model}-{source}"}
            if where["seed"] in seeds:
                copies[repr(where)] = "absent" * absent(measure, where) + file, where, settings
        outputs[measure] = list(copies.values())
    return Partial(Path(), outputs, results.choose, published=published.VALUES)


def _with_shorter_context(summary):
    """Return the summary of a run like this one, with a context of one token and a higher loss."""
    file, where, settings = summary
    rows = Planted.tables[file].to_pandas().eval("test_loss = test_loss + 0.3")
    Planted.tables[f"{file} t=1"] = pa.Table.from_pandas(rows)
    return f"{file} t=1", where | {"t": 1, "run": f"{where['run']}-t1"}, settings | {"t": 1}


def results_for(spec, numbers="A", conditions=None, **variation):
    """Return planted results for all that a figure reads."""
    measures = {*spec.reads, *([] if set(spec.reads) <= set(OF_SOURCE) else ["summary"])}
    results = planted(sorted(measures), conditions or [("one", numbers, {})])
    if spec.target.endswith("context_scaling"):
        results.outputs["summary"] += list(map(_with_shorter_context, results.outputs["summary"]))
    return varied(results, **variation)


def maker(spec, results):
    """Return a function that draws a registered figure."""
    corpus = next(results._all()).coordinates["source"]
    return lambda: call(load(spec.target), {"results": results, "corpus": corpus}, {})


def finished(make, results, **appearance):
    """Return the figure, caption and numbers as the figure's job would save them."""
    with writer.styled(**appearance):
        return writer.finished(lambda: writer._draw(make, results))


def painted_texts(figure):
    """Return each text that is really painted, with its box in pixels."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            found[text] = text.get_window_extent(renderer)
        draw(text, renderer)

    Text.draw = record
    try:
        figure.draw_without_rendering()
    finally:
        Text.draw = draw
    return found


def illegible(figure):
    """Return a description of each text that is too small, cut off, or on top of another."""
    texts, page = painted_texts(figure), figure.bbox.padded(1)
    faults = [f"small: {text}" for text in texts if text.get_fontsize() < 7]
    faults += [
        f"cut off: {text}"
        for text, box in texts.items()
        if not (page.contains(*box.p0) and page.contains(*box.p1))
    ]
    upright = {
        text: box.padded(-1.5) for text, box in texts.items() if not text.get_rotation() % 90
    }
    pairs = itertools.combinations(upright, 2)
    return faults + [f"{a} on {b}" for a, b in pairs if upright[a].overlaps(upright[b])]


def rounded(arrays):
    """Return the set of the finite numbers in these arrays."""
    values = np.concatenate([np.ma.filled(np.ravel(each).astype(float), np.nan) for each in arrays])
    return set(values[np.isfinite(values)].round(9))
