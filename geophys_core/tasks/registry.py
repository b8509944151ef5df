"""The tasks that a workflow job can name."""

from geophys_core.tasks.base import Task
from geophys_core.tasks.detect import DetectTask
from geophys_core.tasks.pairs import PairsTask
from geophys_core.tasks.score import ScoreTask
from geophys_core.tasks.select import SelectTask
from geophys_core.tasks.verify import VerifyTask

TASKS: dict[str, type[Task]] = {
    "score": ScoreTask,
    "pairs": PairsTask,
    "select": SelectTask,
    "detect": DetectTask,
    "verify": VerifyTask,
}
