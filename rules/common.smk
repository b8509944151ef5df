import copy
import os
import re

from geophys_core.workflow.pipeline import Pipeline

# Snakemake merges configurations key by key, but jobs that are given replace the folder's own.
given_jobs = copy.deepcopy({"jobs": config["jobs"]} if "jobs" in config else {})

if os.path.exists("config/config.yaml"):

    configfile: "config/config.yaml"


pipeline = Pipeline(config | given_jobs, announce=logger.info, plans_here=workflow.is_main_process)
plans = pipeline.plans
cores = workflow.resource_settings.cores or 1  # A cluster run may name none.


def one_of(names):
    """A wildcard's pattern, which matches nothing if there are no names."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"
