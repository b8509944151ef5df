"""Judge whether a video obeys physics: a score per video, a verdict on a pair, a pick among N."""

from geophys.api import benchmark, compare, fetch, measure, pick, rate, snakefile
from geophys_core import __version__
from geophys_core.errors import GeoPhysError

__all__ = [
    "GeoPhysError",
    "__version__",
    "benchmark",
    "compare",
    "fetch",
    "measure",
    "pick",
    "rate",
    "snakefile",
]
