"""Random generators, confidence intervals, hashes, JIT compilation and devices."""
