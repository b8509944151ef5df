# Videos -> per-encoder Gram stores -> member values -> scores, verdicts and picks -> report.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"


# First, and not marked `default_target`, which would take over a workflow that imports this one.
rule all:
    input:
        pipeline.job_outputs(),
        pipeline.report_page(),


include: "rules/stores.smk"
include: "rules/tables.smk"
include: "rules/analyses.smk"


onsuccess:
    logger.info(pipeline.closing_lines())
