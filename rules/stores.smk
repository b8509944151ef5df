# Each job carries out one order from the planner and leaves a receipt (see docs/workflow.md).


rule fetch_weights:
    """Download weights where there is a network, before anything is queued."""
    input:
        order=plans.order("weights-{order}"),
    output:
        receipt=plans.receipt("weights-{order}"),
    log:
        pipeline.log("weights-{order}"),
    retries: 0
    localrule: True
    conda:
        "../envs/geophys.yaml"
    script:
        "../workflow_scripts/fetch_weights.py"


rule extract:
    """Encode a batch of videos into stores. The only rule that asks for a GPU."""
    input:
        order=plans.order("extract-{order}"),
        after=lambda wildcards: pipeline.waits_for(f"extract-{wildcards.order}"),
    output:
        receipt=plans.receipt("extract-{order}"),
    log:
        pipeline.log("extract-{order}"),
    conda:
        "../envs/geophys.yaml"
    threads: lambda wildcards: pipeline.encoding_threads(f"extract-{wildcards.order}", cores)
    resources:
        **pipeline.resources("extract"),
    script:
        "../workflow_scripts/extract.py"


rule values:
    """Compute member values from stores, for the clips that have none saved."""
    input:
        order=plans.order("values-{order}"),
        after=lambda wildcards: pipeline.waits_for(f"values-{wildcards.order}"),
    output:
        receipt=plans.receipt("values-{order}"),
    log:
        pipeline.log("values-{order}"),
    conda:
        "../envs/geophys.yaml"
    threads: 2
    resources:
        **pipeline.resources("values"),
    script:
        "../workflow_scripts/values.py"
