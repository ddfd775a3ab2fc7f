from runs.models.calibration import LabelledExample, VersionAnswer
from runs.models.results import DONE, RUNNING, UNFINISHED, WAITING, Result, Run, TurnResult
from runs.models.reviewing import Overruling, QueuedVerdict
from runs.models.verdicts import AgentVerdict, KeptVerdict, Review
from runs.models.work import HEARTBEAT_SECONDS, Errand, Process, Talk, a_worker_is_alive, alive_since, live_processes

__all__ = [
    "DONE",
    "HEARTBEAT_SECONDS",
    "RUNNING",
    "UNFINISHED",
    "WAITING",
    "AgentVerdict",
    "Errand",
    "KeptVerdict",
    "LabelledExample",
    "Overruling",
    "Process",
    "QueuedVerdict",
    "Result",
    "Review",
    "Run",
    "Talk",
    "TurnResult",
    "VersionAnswer",
    "a_worker_is_alive",
    "alive_since",
    "live_processes",
]
