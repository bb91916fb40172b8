"""From a config to a frozen list of jobs. No torch: the Snakefile imports this."""

#: The environment variable in which `syntaxlab run` names overlays, as a JSON list.
OVERLAYS = "SYNTAXLAB_OVERLAYS"
