"""Benchmarks of how time and peak memory grow with the size of the input.

The baseline is the time at a smaller size, scaled up in proportion, so a speed-up near 1 means that
the cost is linear. Start-up, which is the time at a tiny size, is not scaled. Each size runs in a
process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from syntaxlab.bench.timing import Result, compare
from syntaxlab.sources.corpora import fallback_text

_SENTENCES = """
from syntaxlab.sources.specs import Rhm
from syntaxlab.tasks.last_token.specs import RhmLastToken
from syntaxlab.tasks.last_token.from_rhm import last_token
last_token(RhmLastToken(source=Rhm(v=32, m=8), P={count}, held_out=2, t=7, longest=7))
"""
#: A small process launches the command, since a child's peak memory starts from its parent's.
_LAUNCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
in_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / in_megabyte)
"""


def _cost(*arguments: str, folder: str = os.curdir) -> tuple[float, float]:
    """Run Python with these arguments in `folder`, and return CPU seconds and peak megabytes."""
    command = [sys.executable, "-c", _LAUNCH, sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    seconds, megabytes = done.stdout.split()
    return float(seconds), float(megabytes)


def _result(costs: list[tuple[float, float]], factor: int, note: str) -> Result:
    """Return a benchmark result that compares the time on a large input with linear growth.

    `costs` holds (seconds, peak megabytes) for a tiny, a small and a large input. The large input
    is `factor` times the small one. The baseline is the small input's time with all but the
    start-up time multiplied by `factor`. The tiny input's time serves as the start-up time. `note`
    is a description to print with the result.
    """
    (start_up, _), small, large = costs
    return compare(
        large[0],
        start_up + max(0, small[0] - start_up) * factor,
        peak_mb=large[1],
        small_s=small[0],
        small_peak_mb=small[1],
        start_up_s=start_up,
        note=note,
    )


def sentences() -> Result:
    """Time drawing 2^20 distinct sentences of the Random Hierarchy Model."""
    costs = [_cost("-c", _SENTENCES.format(count=2**k)) for k in (1, 18, 20)]
    return _result(costs, 4, "2^20 distinct sentences at L = 3, s = 2, beside 2^18")


def correlations() -> Result:
    """Time the command `syntaxlab correlations` on 500 MB of text."""
    block, costs = (fallback_text().encode("ascii", "ignore") * 10)[:1_000_000], []
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in 0, 50, 500:
            with (path := Path(folder, "text.txt")).open("wb") as file:
                file.writelines([block] * megabytes or [block[:1000]])
            costs.append(_cost("-m", "syntaxlab", "correlations", str(path), "--max-distance=16"))
    return _result(costs, 10, "distances 1 to 16 in 500 MB of text, beside 50 MB")


def planning() -> Result:
    """Time Snakemake's dry run of a workflow that would train 10,000 models."""
    costs, command = [], ["-m", "syntaxlab", "run", "-n", "--configfile", "sweep.yaml"]
    study = {"source": "arithmetic", "model": "nca", "width": [4, 8, 16, 32]}
    study["makes"] = ["length_generalization"]
    with tempfile.TemporaryDirectory() as folder:
        for runs in 4, 1_000, 10_000:
            config = {"seeds": f"1..{runs // 4}", "run": "sweep", "studies": {"sweep": study}}
            Path(folder, "sweep.yaml").write_text(json.dumps(config))
            costs.append(_cost(*command, folder=folder))
    note = "Snakemake's dry run of 10,000 runs, each measured at 4 lengths, beside 1,000"
    return _result(costs, 10, note)
