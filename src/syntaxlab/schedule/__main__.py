"""Run Snakemake's own command line, with less garbage collection so that it starts sooner."""

from syntaxlab.numerics.garbage import relax_gc

if __name__ == "__main__":
    relax_gc()
    from snakemake.cli import main

    main()
