"""Turn a plan into jobs and run them. This is the only package that knows Snakemake."""

#: The environment variables that hold the overlays of `syntaxlab run`, as a JSON list, and the
#: folder in which that command was given.
OVERLAYS, ORIGIN = "SYNTAXLAB_OVERLAYS", "SYNTAXLAB_ORIGIN"
#: The environment variables that tell a cluster node the folders of the frozen plan and of its
#: code. Their values are percent-encoded, because Snakemake does not quote them safely.
PLAN, CODE = "SYNTAXLAB_PLAN", "SYNTAXLAB_CODE"
