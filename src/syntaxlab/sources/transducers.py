"""A transducer: a program that draws input strings, and gives the output string of each.

The program is built in or is a user's file. It defines these names:

- `tokens`, or `TOKENS`, is the alphabet of both inputs and outputs.
- `sample(length, random)` draws an input of that length, or gives None if there is none.
- `transduce(string)` gives the output for a list of tokens.
- `output_length(length)` is optional. It gives the length of every output for inputs of a length.
"""

from collections.abc import Sequence
from random import Random

from syntaxlab.errors import InputError
from syntaxlab.sources.deepmind import TRANSDUCERS
from syntaxlab.sources.generated import ProgramLanguage, UserLanguage, run_program
from syntaxlab.sources.specs import TransducerProgram
from syntaxlab.sources.string_pairs import StringPair


class Transducer(ProgramLanguage):
    """The language of a transducer's inputs, with their outputs."""

    def accepts(self, string: Sequence[int]) -> bool:
        """Return True, since a transducer has no test of the inputs that it draws."""
        return True

    def has_length(self, length: int) -> bool:
        return length > 0 and super().has_length(length)

    @property
    def has_output_length(self) -> bool:
        """Whether the length of an output follows from the length of its input."""
        return hasattr(self._definition, "output_length")

    def output_length(self, length: int) -> int:
        return int(self._call("output_length", length, length))

    def pair(self, length: int, random: Random) -> StringPair:
        """Draw an input of this length, and return it with its output, which is checked."""
        words = self._words(self.sample(length, random))
        output = self._call("transduce", words, [*words])
        if isinstance(output, str):
            output = output.split() if " " in output or output in self._numbers else list(output)
        if not isinstance(output, list | tuple):
            fault = "which is not a list of tokens"
        elif strays := [word for word in output if word not in self._numbers]:
            fault = f"which has {strays[0]!r}, and that is not among its tokens"
        elif self.has_output_length and len(output) != self.output_length(length):
            fault = f"but output_length({length}) is {self.output_length(length)}"
        else:
            return StringPair(tuple(words), tuple(output))
        raise InputError(f"{self._name}: transduce({words!r:.80}) gave {output!r:.80}, {fault}.")


class _UserTransducer(Transducer, UserLanguage):
    """A transducer that is defined by a user's Python file."""


def from_text(text: str, name: str) -> Transducer:
    """Run a user's program and return its transducer. Error messages call the program `name`."""
    return _UserTransducer(run_program(text, name, {"sample", "transduce"}), name, text)


def transducer(source: TransducerProgram) -> Transducer:
    """Return the transducer of the user's code in `source.text`, or else the built-in one."""
    if source.text:
        return from_text(source.text, source.label or "the transducer")
    return Transducer(TRANSDUCERS[source.known], source.known)
