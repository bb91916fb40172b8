"""Commands for a first study: a starter config, and what there is to choose from."""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from syntaxlab.errors import InputError
from syntaxlab.store.home import bundled

_STARTER = """\
# A study of {shown}. Run it, and then open results/{name}/report.html:
#   syntaxlab run --configfile {config}
# Any setting may be a list, and every combination is run. `syntaxlab list` shows them all.
results: results/{name}
run: [{name}]  # of the default config's studies, run none
seeds: [0]  # [0, 1, 2] gives bands and paired tests

studies:
  {name}:
    source: {source}
{read_as}{settings}"""
_LANGUAGE_MODELS = """\
    task: next_token  # or, for a grammar, membership: telling legal strings from illegal ones
    model: [transformer, lstm, ngram]  # or gru, rnn, stack_rnn, or your own: "mine.py:Model"
    steps: 600  # a quick look. The default is 2000.
    # max_length: 64  # the longest string in training
    # parameter_budget: 64000  # models of equal size
    # makes: [language_model, minimal_pairs]  # only these, and not all that apply
"""
_RECOGNISERS = """\
    model: [transformer, lstm, rnn]  # or gru, stack_rnn, nca, or your own: "mine.py:Model"
    position_encoding: sinusoidal  # or none, learned, rotary, alibi
    parameter_budget: 16000  # each model gets the width that fits
    steps: 600  # a quick look. The default is 2000.
    # max_length: 20  # train on shorter strings than the test has
    makes: [comparison, training_curves]
"""
_TRANSDUCERS = """\
    model: [transformer, lstm]  # or gru, rnn, stack_rnn, tape_rnn, or your own: "mine.py:Model"
    steps: 600  # a quick look. The default is 2000.
    # output_mode: blanks  # the model fills blanks, and does not read its own output
    # loss_on: all  # the model also learns to predict its input
    # tests: {harder: harder.tsv}  # further files of pairs to score
"""


class Kind(StrEnum):
    MODELS = "models"
    TASKS = "tasks"
    MEASURES = "measures"
    LANGUAGES = "languages"
    SOURCES = "sources"
    TRAINING = "training"


class ReadAs(StrEnum):
    GRAMMAR = "grammar"
    TEXT = "text"
    SENTENCES = "sentences"
    LABELLED = "labelled"
    PAIRS = "pairs"


def init(
    source: Annotated[str, Argument(help="A grammar or data file, or a built-in language.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default, <name>.yaml here.")
    ] = None,
    read_as: Annotated[
        ReadAs | None, Option(help="What the file holds, if its ending does not tell.")
    ] = None,
) -> None:
    """Write a commented starter config for a language or data file, and print how to run it."""
    import shlex

    from syntaxlab.config.inputs import Inputs
    from syntaxlab.config.sources import resolve
    from syntaxlab.spec.abilities import CHART, SENTENCES, TEXT

    if not (found := resolve(source, Path(bundled(source)).expanduser(), Inputs(), read_as)):
        raise InputError(f"{source} is not among the corpora. Try: syntaxlab fetch {source}")
    stem = re.sub(r"\W+", "_", found.label)[:50]
    if (output := output or Path(f"{stem}.yaml")).exists():
        raise InputError(f"{output} exists. Name another file with --output.")
    config = shlex.quote(str(output))
    settings = _LANGUAGE_MODELS if found.offers & {CHART, SENTENCES, TEXT} else _RECOGNISERS
    text = _STARTER.format(
        shown=" ".join(found.label.split()),
        name=f"my_{stem}",  # so that it adds to no study of the default config
        config=" ".join(config.split()),
        source=json.dumps(source, ensure_ascii=False),
        read_as=f"    read_as: {read_as}\n" if read_as else "",
        settings=_TRANSDUCERS if found.default_task == "transduction" else settings,
    )
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}. Next: syntaxlab run --configfile {config}")


def _languages() -> list[list[str]]:
    from syntaxlab.grammar.builtin import builtin_names
    from syntaxlab.grammar.files import load_grammar
    from syntaxlab.sources.corpora import CORPORA, PACKAGED
    from syntaxlab.sources.deepmind import TRANSDUCERS
    from syntaxlab.sources.flare import LANGUAGES

    return [
        ["Name", "Kind", "Tokens"],
        *([name, "grammar", " ".join(load_grammar(name).tokens)] for name in builtin_names()),
        ["dyck3 to dyck999", "grammar", "(1 )1 (2 )2 …"],
        *([name, "FLaRe", " ".join(each.tokens)] for name, each in LANGUAGES.items()),
        *([name, "transduction", " ".join(each.tokens)] for name, each in TRANSDUCERS.items()),
        ["question_formation", "transduction", "English words"],
        ["rhm", "Random Hierarchy Model", "see sources"],
        *([name, "corpus", ""] for name in (*CORPORA, *PACKAGED)),
    ]


def list_parts(kind: Annotated[Kind | None, Argument(help="By default, all.")] = None) -> None:
    """List the built-in models, tasks, measurements and languages, with their settings."""
    import textwrap

    from syntaxlab.config.manual import tables

    listed = {**tables(), Kind.LANGUAGES: [_languages()]}
    for each in [kind] if kind else Kind:
        print(each.upper())
        for header, *rows in listed[each]:
            for name, *cells in rows:
                parts = zip(header[1:], cells, strict=True)
                about = "; ".join(
                    c if len(cells) == 1 else f"{h.lower()}: {c}" for h, c in parts if c
                )
                line = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", f"  {name.strip('`'):26} {about}")
                print(textwrap.fill(line.replace("`", ""), 100, subsequent_indent=" " * 29))
            print()


def schema() -> None:
    """Print the config's JSON schema, for an editor."""
    from syntaxlab.config.json_schema import config_schema

    print(json.dumps(config_schema(), ensure_ascii=False, separators=(",", ":")))
