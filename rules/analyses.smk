rule analyse:
    """A job that writes a folder, such as `calibrate` or `physics-iq`, once its stores exist."""
    input:
        plan=lambda wildcards: pipeline.analysis(wildcards.job).file,
        after=lambda wildcards: pipeline.analysis(wildcards.job).after,
    output:
        main=pipeline.result("{job}", "{file}"),
    log:
        pipeline.log("analyse-{job}-{file}"),
    wildcard_constraints:
        job=one_of(pipeline.analyses),
        file=one_of(each.file_names[0] for each in pipeline.analyses.values()),
    conda:
        "../envs/geophys.yaml"
    threads: cores
    resources:
        **pipeline.resources("analyse"),
    script:
        "../workflow_scripts/analyse.py"


rule report:
    """One page of every job's results, which opens offline."""
    input:
        pipeline.job_outputs(),
    output:
        page=pipeline.report_page(),
    log:
        pipeline.log("report"),
    localrule: True
    conda:
        "../envs/geophys.yaml"
    params:
        results=lambda wildcards, output: os.path.dirname(output.page) or ".",
        jobs=list(pipeline.tasks),
    script:
        "../workflow_scripts/report.py"
