"""The parts of `results/reference`, one for `config.yaml` and one for each of several presets."""

from dataclasses import dataclass, field
from pathlib import Path

from syntaxlab.errors import InputError
from syntaxlab.store.home import HOME, REFERENCE

DEFAULT = "default"


@dataclass(frozen=True)
class Part:
    """A config whose results are committed."""

    name: str
    #: For each study whose NCAs are committed too, the name of their folders under `models/`.
    models: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return HOME / REFERENCE / ("" if self.name == DEFAULT else self.name)

    @property
    def configs(self) -> list[Path]:
        """Return the default config, followed by the preset that is laid over it, if any."""
        presets = [] if self.name == DEFAULT else [HOME / f"workflow/presets/{self.name}.yaml"]
        return [HOME / "config.yaml", *presets]


PARTS = {
    part.name: part
    for part in (
        Part(DEFAULT, {"main": "paper"}),
        Part("wei2026"),
        Part("cagnetta2024"),
        Part("language_models"),
        Part("pretrained"),
        Part("transduction"),
        Part("comparison"),
        Part("tradeoff", {"both_nested": "seed{seed}"}),
        Part("parser", {"arithmetic": "parser{seed}", "dyck2": "dyck2_{seed}"}),
    )
}


def part_named(name: str) -> Part:
    if name not in PARTS:
        raise InputError(f"there is no part {name!r}. Choose from {', '.join(PARTS)}.")
    return PARTS[name]
