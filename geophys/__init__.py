"""Judge whether a video obeys physics: a score per video, a verdict on a pair, a pick among N."""

from geophys.api.audit import audit, study
from geophys.api.calibration import fit
from geophys.api.explain import explain
from geophys.api.layers import align, layers, trajectory
from geophys.api.physics_iq import physics_iq
from geophys.api.release import benchmark, fetch, snakefile
from geophys.api.report import report
from geophys.api.videos import compare, measure, pick, rate
from geophys_core import __version__
from geophys_core.errors import GeoPhysError

__all__ = [
    "GeoPhysError",
    "__version__",
    "align",
    "audit",
    "benchmark",
    "compare",
    "explain",
    "fetch",
    "fit",
    "layers",
    "measure",
    "physics_iq",
    "pick",
    "rate",
    "report",
    "snakefile",
    "study",
    "trajectory",
]
