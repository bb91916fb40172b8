"""Turn a plan into jobs and run them. This is the only package that knows Snakemake."""

#: The environment variables with the overlays of `syntaxlab run`, as a JSON list, and its folder.
OVERLAYS, ORIGIN = "SYNTAXLAB_OVERLAYS", "SYNTAXLAB_ORIGIN"
#: Those that give jobs the folders of their frozen plan and of its code.
PLAN, CODE = "SYNTAXLAB_PLAN", "SYNTAXLAB_CODE"
