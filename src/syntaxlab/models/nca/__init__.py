"""The neural cellular automaton (NCA) of Wei 2026, and a one-way variant of it.

For a string of L tokens, the NCA has a grid of L x L cells, each with C numbers, its channels. One
step applies the same small network, the rule, to every cell. Channel 0 of the top right cell, (0,
L-1), is the readout: the probability that the string is legal.
"""
