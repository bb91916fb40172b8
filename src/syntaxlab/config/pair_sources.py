"""Turning a source of inputs and outputs into a spec: a built-in one, a program or a file."""

from pathlib import Path

from syntaxlab.config.inputs import Inputs
from syntaxlab.config.user_code import with_imports
from syntaxlab.errors import InputError
from syntaxlab.numerics.digests import digest
from syntaxlab.readers.textfile import read_text, suffix_of
from syntaxlab.sources import questions, transducers
from syntaxlab.sources.pair_files import read_string_pairs
from syntaxlab.sources.specs import PairFile, QuestionFormation, TransducerProgram
from syntaxlab.sources.splits import complete_pair_splits, length_counts, split_warnings
from syntaxlab.sources.string_pairs import StringPairs
from syntaxlab.spec.base import Source


def _with_traits(source: TransducerProgram, transducer: transducers.Transducer) -> Source:
    """Return the source with what planning needs to know of its transducer."""
    has_length = transducer.has_output_length
    return source.replace(vocabulary=transducer.tokens, has_output_length=has_length)


def builtin_pairs(name: str) -> Source:
    if name == QuestionFormation.name:
        return QuestionFormation(label=name, builtin=name, vocabulary=questions.TOKENS)
    source = TransducerProgram(label=name, builtin=name, known=name)
    return _with_traits(source, transducers.transducer(source))


def _program(label: str, path: Path) -> Source:
    if len(with_imports(path)) > 1:
        raise InputError(f"{path}: a transducer is one file, and may import only libraries.")
    source = TransducerProgram(label=label, text=read_text(path))
    return _with_traits(source, transducers.from_text(source.text, str(path)))


def _file(label: str, path: Path, inputs: Inputs) -> Source:
    given = read_string_pairs(path)
    pairs = complete_pair_splits(str(path), given)
    text = StringPairs(pairs=pairs).model_dump_json()
    sizes = sorted((len(pair.tokens), len(pair.output)) for pair in pairs if pair.split != "test")
    return PairFile(
        label=label,
        path=inputs.add_text(digest(text), "pairs.json", text),
        lengths=length_counts(pairs),
        longest_outputs=dict(sizes),
        tokens=len({token for pair in pairs for token in pair.tokens + pair.output}),
        file_warnings=tuple(split_warnings(label, given, pairs)),
    )


def pair_source(label: str, path: Path, inputs: Inputs) -> Source:
    """Return the source that a user's program, file or folder of pairs gives."""
    return _program(label, path) if suffix_of(path) == ".py" else _file(label, path, inputs)
