# Snakemake applies this profile to every run.
rerun-triggers: [mtime]  # paths and receipts carry the hashes, so its own records are not needed
rerun-incomplete: true
scheduler: greedy        # the default solver is slow on thousands of jobs
keep-going: true         # one failed job does not stop the others
nolock: true             # the plan locks the results folder, in a way that survives kill -9
quiet: rules             # jobs report their own progress
