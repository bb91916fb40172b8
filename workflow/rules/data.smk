rule data:
    """Sample a pack of data sets, each of which serves one or more runs."""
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
    params:
        command=plan.command("data/{name}"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"
