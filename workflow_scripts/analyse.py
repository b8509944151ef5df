from typing import TYPE_CHECKING

from geophys_core.workflow import stages

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with stages.logged(snakemake.log[0]):
    stages.analyse(
        snakemake.input.plan, snakemake.wildcards.job, snakemake.output.main, snakemake.threads
    )
