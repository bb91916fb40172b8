"""The committed reference runs, which keep the measured rows behind their tables and figures."""
