"""From a config to a frozen list of jobs. No torch: the Snakefile imports this."""
