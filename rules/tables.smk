# Local rules: they take seconds, and a trip through a scheduler takes longer than that.


rule collect:
    """Join saved values with a job's videos. Asking for its input is what runs the planner."""
    input:
        plan=lambda wildcards: pipeline.job_plan(wildcards.job).file,
        after=lambda wildcards: pipeline.job_plan(wildcards.job).after,
    output:
        members=pipeline.result("{job}", "members.parquet"),
        videos=pipeline.result("{job}", "videos.csv"),
        record=pipeline.result("{job}", "run.json"),
    log:
        pipeline.log("collect-{job}"),
    wildcard_constraints:
        job=one_of(pipeline.table_tasks),
    localrule: True
    conda:
        "../envs/geophys.yaml"
    script:
        "../workflow_scripts/collect.py"


rule decide:
    """A job's table, such as its scores, verdicts or picks, from its member values."""
    input:
        plan=lambda wildcards: pipeline.job_plan(wildcards.job).file,
        members=rules.collect.output.members,
        videos=rules.collect.output.videos,
    output:
        table=pipeline.result("{job}", "{table}.csv"),
    log:
        pipeline.log("{table}-{job}"),
    wildcard_constraints:
        job=one_of(pipeline.table_tasks),
        table=one_of(os.path.splitext(each.table_name)[0] for each in pipeline.table_tasks.values()),
    localrule: True
    conda:
        "../envs/geophys.yaml"
    script:
        "../workflow_scripts/decide.py"
