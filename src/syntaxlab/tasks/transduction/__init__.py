"""The task `transduction`, in which a model reads an input string and gives an output string."""
