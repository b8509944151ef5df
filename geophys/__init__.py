"""Judge whether a video obeys physics: a score per video, a verdict on a pair, a pick among N."""

from geophys.api.release import benchmark, fetch, snakefile
from geophys.api.videos import compare, measure, pick, rate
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
