"""The 18 formal languages of the FLaRe benchmark (Butoi et al. 2025), with the same tokens.

Each has the interface of a language that a user writes in Python:

- `tokens` is the alphabet.
- `accepts(string)` says whether a list of tokens is a member.
- `sample(length, random)` draws a member of that length, or gives None if there is none.
- `next_tokens(prefix)` gives the tokens that may follow a prefix of a member.
"""

from typing import Any

from syntaxlab.sources.flare import arithmetic, marked, regular, unmarked

LANGUAGES: dict[str, Any] = {
    **regular.LANGUAGES,
    **unmarked.LANGUAGES,
    **marked.LANGUAGES,
    **arithmetic.LANGUAGES,
}
