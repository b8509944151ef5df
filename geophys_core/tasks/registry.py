"""The tasks that a workflow job can name. Each is imported only when a job names it."""

import pkgutil

from geophys_core.tasks.analysis import Analysis
from geophys_core.tasks.base import Task

TASKS = {
    "score": "score:ScoreTask",
    "pairs": "pairs:PairsTask",
    "select": "select:SelectTask",
    "detect": "detect:DetectTask",
    "verify": "verify:VerifyTask",
    "explain": "explain:ExplainTask",
    "calibrate": "calibrate:CalibrateTask",
    "layers": "layers:LayersTask",
    "align": "align:AlignTask",
    "physics-iq": "physics_iq:PhysicsIQTask",
    "audit": "audit:AuditTask",
    "study": "study:StudyTask",
}


def task_class(name: str) -> type[Task | Analysis]:
    found: type[Task | Analysis] = pkgutil.resolve_name(f"geophys_core.tasks.{TASKS[name]}")
    return found
