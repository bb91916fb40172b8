"""The files that a model can be tested on, among them BLiMP's and SyntaxGym's."""
