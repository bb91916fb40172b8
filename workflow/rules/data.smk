rule data:
    """Examples for one or more runs."""
    input:
        lambda wildcards: plan.after(f"data/{wildcards.name}"),
    output:
        plan.path("jobs/data/{name}.parquet"),
    log:
        plan.path("logs/data/{name}.log"),
    threads: plan.each("data", lambda job: job.threads)
    resources:
        **plan.resources("data"),
    priority: plan.each("data", lambda job: job.priority)
    shell:
        plan.command("data/{wildcards.name:q}")
