"""Figures of an NCA's grid."""
