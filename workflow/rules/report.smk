# Tables, figures and the report take seconds each. So they run on the machine that runs Snakemake,
# and go ahead of other jobs as soon as their inputs are ready.


rule table:
    input:
        lambda wildcards: plan.after(f"tables/{wildcards.name}"),
    output:
        plan.path("tables/{name}.parquet"),
    log:
        plan.path("logs/published/tables/{name}.log"),
    wildcard_constraints:
        name=plan.names("table"),
    localrule: True
    priority: 10
    params:
        command=plan.command("tables/{name}"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"


rule figure:
    input:
        lambda wildcards: plan.after(f"figures/{wildcards.name}"),
    output:
        multiext(plan.path("figures/{name}"), ".png", ".pdf", ".parquet"),
    log:
        plan.path("logs/published/figures/{name}.log"),
    wildcard_constraints:
        name=plan.names("figure"),
    localrule: True
    priority: 10
    params:
        command=plan.command("figures/{name}"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"


rule report:
    input:
        lambda wildcards: plan.after("report"),
    output:
        plan.path("report.html"),
    log:
        plan.path("logs/published/report.log"),
    localrule: True
    params:
        command=plan.command("report"),
    conda:
        "../../envs/syntaxlab.yaml"
    shell:
        "{params.command} >> {log:q} 2>&1"
