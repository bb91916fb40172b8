"""The tables that suit any study, and the code that writes every table."""
