"""Tables of accuracy, computed from a recogniser's verdicts on single strings."""
