rule train:
    """One or more runs. Each has a folder of its own, and resumes from its checkpoint."""
    input:
        lambda wildcards: plan.after(f"train/{wildcards.name}"),
    output:
        plan.path("jobs/train/{name}.parquet"),
    log:
        plan.path("logs/train/{name}.log"),
    threads: plan.each("train", lambda job: job.threads)
    resources:
        **plan.resources("train"),
    priority: plan.each("train", lambda job: job.priority)
    shell:
        plan.command("train/{wildcards.name:q}")
