"""The figures that suit any study, and the drawing helpers that all figures share."""
