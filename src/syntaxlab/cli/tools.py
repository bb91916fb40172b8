"""Commands for corpora and benchmarks."""

import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from syntaxlab.errors import InputError, suggestion
from syntaxlab.sources.corpora import (
    COLLECTIONS,
    CORPORA,
    PACKAGED,
    collection_files,
    corpora_folder,
    corpus_path,
)
from syntaxlab.store.home import HOME, REFERENCE


def correlations(
    corpus: Annotated[str, Argument(help="A text file, or a named corpus.")],
    max_distance: Annotated[int, Option(min=1, help="The greatest distance to measure.")] = 16,
) -> None:
    """Print, as CSV, the correlation between a text's characters at each distance.

    The correlation is the root-mean-square covariance, Eq. 6 of Cagnetta & Wyart 2024.
    """
    import tempfile

    from syntaxlab.measures.statistics.text_correlations import of_file

    with tempfile.TemporaryDirectory() as scratch:
        if not (path := Path(corpus)).exists():
            if corpus in PACKAGED:
                (path := Path(scratch, corpus)).write_text(PACKAGED[corpus](), encoding="utf-8")
            elif corpus in CORPORA or corpus_path(corpus).exists():
                path = corpus_path(corpus)
        rows = of_file(path, max_distance).to_pylist()
    print("distance,correlation")
    for row in rows:
        print(f"{row['distance']},{row['correlation']!r}")


def fetch(
    name: Annotated[str, Argument(help="tiny-shakespeare, wikitext-103, blimp or syntaxgym.")],
    mirror: Annotated[
        str | None, Option(help="The address of a folder that holds the same files.")
    ] = None,
) -> None:
    """Download a corpus or a collection of test suites, and print its path.

    It goes into the folder SYNTAXLAB_CORPORA, which by default is ./corpora.
    """
    from syntaxlab.sources.fetch import fetch as download

    if name in COLLECTIONS:
        download(collection_files(name), mirror)
        print(corpora_folder() / name)
    elif source := CORPORA.get(name):
        download({corpus_path(name): source}, mirror)
        print(corpus_path(name))
    else:
        known = [*filter(CORPORA.get, CORPORA), *COLLECTIONS]
        hint = suggestion(name, known) or f" Choose from {', '.join(known)}."
        raise InputError(f"there is no download named {name!r}.{hint}")


def bench(
    names: Annotated[
        list[str] | None,
        Argument(help="Benchmarks to run. By default, all that need no GPU or download."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
    grammar: Annotated[
        Path | None, Option(help="A grammar file for next_token, in place of English.")
    ] = None,
    record: Annotated[
        bool, Option("--record", help="Store the results in results/reference/benchmarks.")
    ] = False,
) -> None:
    """Time the library's optimised routines against baselines, and check that their outputs agree.

    Each benchmark uses one CPU thread.
    """
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    from syntaxlab.bench.suite import run_suite
    from syntaxlab.reference import benchmarks
    from syntaxlab.reference.collecting import clean_commit

    if record and grammar:
        raise InputError("the recorded benchmarks use their own grammars, so leave out --grammar.")
    commit = clean_commit(HOME) if record else None
    results = list(run_suite(names or [], grammar))
    if commit:
        benchmarks.record(results, HOME / REFERENCE / "benchmarks", commit)
    if as_json:
        print(json.dumps(results, indent=2))
        return
    for result in results:
        name, ours, baseline, speedup, *_ = result.values()
        print(f"{name:20} {ours:9.3g} s, baseline {baseline:9.3g} s: {speedup:.3g} times")
        for key, value in list(result.items())[4:]:
            print(f"    {key}: {value:.3g}" if isinstance(value, float) else f"    {key}: {value}")
