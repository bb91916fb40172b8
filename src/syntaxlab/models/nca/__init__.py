"""The neural cellular automaton of Wei 2026."""
