"""The automaton's compiled CPU path. `nca.rule` is its reference."""
