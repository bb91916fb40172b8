rule measure:
    """Measures of runs or of sources, split by length and block of strings."""
    input:
        lambda wildcards: plan.after(f"measure/{wildcards.name}"),
    output:
        plan.path("jobs/measure/{name}.parquet"),
    log:
        plan.path("logs/measure/{name}.log"),
    threads: plan.each("measure", lambda job: job.threads)
    resources:
        **plan.resources("measure"),
    priority: plan.each("measure", lambda job: job.priority)
    shell:
        plan.command("measure/{wildcards.name:q}")
