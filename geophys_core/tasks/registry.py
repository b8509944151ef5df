"""The tasks that a workflow job can name."""

from geophys_core.tasks.base import Task
from geophys_core.tasks.pairs import PairsTask
from geophys_core.tasks.score import ScoreTask
from geophys_core.tasks.select import SelectTask

TASKS: dict[str, type[Task]] = {"score": ScoreTask, "pairs": PairsTask, "select": SelectTask}
