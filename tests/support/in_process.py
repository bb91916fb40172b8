"""A quick stand-in for `./run` in the docs' examples, which does all the work in one process."""

import sys
from pathlib import Path

from factory import TOP, publish

from syntaxlab.config.document import read_document
from syntaxlab.numerics.garbage import relax_gc
from syntaxlab.plan.build import build_plan

if __name__ == "__main__":
    relax_gc()
    flags, files = sys.argv[1::2], sys.argv[2::2]
    assert set(flags) == {"--configfile"}
    publish(build_plan(read_document([TOP / "config.yaml", *map(Path, files)])), "report")
