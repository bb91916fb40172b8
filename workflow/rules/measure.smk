rule measure:
    """Compute a pack of measurements, of trained runs or of sources."""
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
    params:
        command=plan.command("measure/{name}"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"
