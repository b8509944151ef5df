from typing import TYPE_CHECKING

from geophys_core.tasks.report import write_report
from geophys_core.workflow import stages

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with stages.logged(snakemake.log[0]):
    write_report(snakemake.params.results, snakemake.output.page, snakemake.params.jobs)
