rule train:
    """Train a pack of runs. Each has a folder of its own, and resumes from its checkpoint."""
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
    params:
        command=plan.command("train/{name}"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"


rule weights:
    """Let a user's own rule take a run's weights as its input, by waiting for the run's pack."""
    input:
        lambda wildcards: plan.after_run(wildcards.name),
    output:
        update(plan.path("runs/{name}/weights.parquet")),  # Snakemake would otherwise delete it
    log:
        plan.path("logs/weights/{name}.log"),
    localrule: True
    retries: 0
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "ls -l {output:q} > {log:q} 2>&1"  # this fails if the run did
