# Snakemake applies this profile to every run of our Snakefile.
rerun-incomplete: true   # a job that was killed is simply run again
scheduler: greedy        # the default solver is slow on thousands of jobs
keep-going: true         # one failed job does not stop the others
nolock: true             # the plan locks the results folder, in a way that survives kill -9
