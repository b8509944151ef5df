"""The paper's release, and the workflow's own files."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path


def benchmark(
    picks: str | Path | None = None,
    scores: str | Path | None = None,
    *,
    highest_wins: bool = False,
    against: str | Path | None = None,
    against_highest_wins: bool = False,
    gt: str | Path | None = None,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Score a verifier on the Physics-IQ candidates, from a table of its picks or its scores.

    Returns `score` with its 95% interval `low` and `high`, the DataFrames `figures` and `curve`,
    and `remarks`. Files are written only if `out` is given.
    """
    options = dict(locals())
    from geophys_core.tasks.benchmark import Benchmark

    return Benchmark.parse(options).call()


def fetch(
    what: str | Sequence[str],
    to: str | Path = ".",
    *,
    encoders: str | Sequence[str] | None = None,
    config: str | Path | None = None,
    dataset: str | None = None,
) -> dict[str, str]:
    """Download members, videos, selections, features, likephys, intphys2, physics-iq or weights.

    Returns where each is; weights are named by their encoders.
    """
    options = dict(locals())
    from geophys_core.tasks.fetch import Fetch

    return Fetch.parse(options).fetch()


def snakefile() -> str:
    """The path of the workflow's Snakefile, for `include:`, `module:` or `snakemake -s`."""
    from geophys_core.workflow.folder import workflow_root

    return str(workflow_root() / "Snakefile")
