# snakemake --profile profiles/slurm. The account and partition come from SBATCH_ACCOUNT and
# SBATCH_PARTITION, so a site needs no edit here. See docs/cluster.md.
executor: slurm
jobs: 200
local-cores: 2
retries: 2                    # each with twice the time and memory; training resumes
latency-wait: 120
slurm-status-command: squeue  # sacct hangs without an accounting database, and after scancel
slurm-init-seconds-before-status-checks: 5
