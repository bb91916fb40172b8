"""A stand-in for an automaton."""

import numpy as np


class Painted:
    """An automaton whose every step paints `picture(string)` on both channels."""

    def __init__(self, picture, string=()):
        self.picture, self.length = picture, len(string)
        self.string, self.state = string, np.zeros((len(string), len(string), 2), np.float32)

    def grids(self, shortcuts=True):
        return lambda string: Painted(self.picture, tuple(string))

    def read(self):
        return self.state.copy()

    def write(self, state):
        self.state = state

    def step(self):
        before = self.state
        self.state = np.zeros_like(before) + np.float32(self.picture(self.string))[..., None]
        return np.abs(self.state - before).max()
