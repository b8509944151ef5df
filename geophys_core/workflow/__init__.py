"""What the Snakemake rules plan and run. Nothing here imports Snakemake."""
