"""The NCA's fast implementation for CPUs, compiled by Numba.

`nca.rule` is the plain reference that it must agree with, and `docs/performance.md` explains why it
is fast. Start at `bridge.py` for the NCA, and at `sweep_bridge.py` for the one-way NCA. These terms
are used throughout:

- W_s, W_1, W_2 and W_h are the rule's four convolutions, as in Eq. 2 of Wei 2026. W_h is the head.
- `hidden` is the output of W_1 and `features` that of W_2, each after its ReLU. `wide` and `narrow`
  are their numbers of channels, 2d and d, padded to fill SIMD vectors.
- A tap is one of the nine positions of a 3 x 3 filter.
- The drive is the tokens' contribution to W_1's output, which is the same at every step.
- A pair is two channels of the state, which are stored together.
- A name that starts with `d_` holds the gradient of the loss with respect to what it names.
- Arrays are flat, and offsets into them count floats. The argument `at` often holds such offsets,
  and `w` the weights.
"""
