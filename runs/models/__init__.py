from runs.models.accepting import Acceptance
from runs.models.calibration import LabelledExample, VersionAnswer
from runs.models.coverage import Inventory, Sighting
from runs.models.results import Result, TurnResult
from runs.models.reviewing import Overruling, QueuedVerdict
from runs.models.runs import DONE, RUNNING, UNFINISHED, WAITING, Run
from runs.models.schedules import Delivery, Destination, Firing, Schedule, SchedulerBeat, a_scheduler_is_alive
from runs.models.upkeep import Installation
from runs.models.verdicts import AgentVerdict, KeptVerdict, RequestPart, Review
from runs.models.work import (
    HEARTBEAT_SECONDS,
    SILENCE_MEANS_DEAD,
    Errand,
    Process,
    Receipt,
    Share,
    SharedLimit,
    Talk,
    a_worker_is_alive,
    live_processes,
    live_workers,
    standing_tokens,
)

__all__ = [
    "DONE",
    "HEARTBEAT_SECONDS",
    "RUNNING",
    "SILENCE_MEANS_DEAD",
    "UNFINISHED",
    "WAITING",
    "Acceptance",
    "AgentVerdict",
    "Delivery",
    "Destination",
    "Errand",
    "Firing",
    "Installation",
    "Inventory",
    "KeptVerdict",
    "LabelledExample",
    "Overruling",
    "Process",
    "QueuedVerdict",
    "Receipt",
    "RequestPart",
    "Result",
    "Review",
    "Run",
    "Schedule",
    "SchedulerBeat",
    "Share",
    "SharedLimit",
    "Sighting",
    "Talk",
    "TurnResult",
    "VersionAnswer",
    "a_scheduler_is_alive",
    "a_worker_is_alive",
    "live_processes",
    "live_workers",
    "standing_tokens",
]
