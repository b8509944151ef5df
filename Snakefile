# Videos -> per-encoder Gram stores -> member values -> scores, verdicts and picks.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/stores.smk"
include: "rules/tables.smk"


rule all:
    input:
        pipeline.targets(),
    default_target: True


onsuccess:
    logger.info(pipeline.closing_lines())
