cores: all # so that plain `snakemake` runs
rerun-incomplete: true # so that a killed run goes on by itself
