"""What coverage needs the worker for: asking a bot what it has, and reading old runs."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from runs.coverage.sightings import look_through
from runs.engine.stage import Stage
from runs.errands.progress import Progress
from runs.models import Inventory, Result, Run
from runs.models.coverage import LONGEST_NAME, MOST_NAMES
from runs.work.database import in_database
from studio.bots.line import Line
from studio.bots.models import Bot
from studio.bots.spec import BotError

MOST_RESULTS_READ = 50_000
# Runs share the database's thread with it, so each step is short.
RESULTS_PER_STEP = 100


def unread_runs(bot_id: int, first_noted: int | None) -> QuerySet[Run]:
    runs = Run.objects.filter(bot=bot_id, replies__gt=0).exclude(scope=Run.Scope.REGRADE)
    return runs if first_noted is None else runs.filter(pk__lt=first_noted)


def _keep(bot_id: int, values: dict[str, Any]) -> None:
    if Bot.objects.filter(pk=bot_id).exists():
        Inventory.objects.update_or_create(bot_id=bot_id, defaults=values)


async def fetch_names(stage: Stage, bot_id: int) -> dict[str, Any]:
    try:
        given = await stage.bot.spec.ask_for_names(Line(stage.bot))
    except BotError as error:
        return {"fault": str(error)}
    names = {topic: [name for name in found if 0 < len(name) <= LONGEST_NAME] for topic, found in given.items()}
    if (size := sum(map(len, names.values()))) > MOST_NAMES:
        return {"fault": f"The bot has {size:,} names, and coverage holds at most {MOST_NAMES:,}."}
    await in_database(_keep, bot_id, {"fetched": stage.masker.value(names), "fetched_at": timezone.now()})
    return {"size": size, "bot_id": bot_id}


def _unread(bot_id: int) -> list[int]:
    first_noted = Inventory.objects.filter(bot=bot_id).values_list("first_run_noted", flat=True).first()
    results = Result.objects.filter(run__in=unread_runs(bot_id, first_noted)).order_by("-pk")
    return list(results.values_list("pk", flat=True)[:MOST_RESULTS_READ])


async def read_old_runs(stage: Stage, progress: Progress, bot_id: int) -> dict[str, Any]:
    ids = await in_database(_unread, bot_id)
    steps = [ids[start : start + RESULTS_PER_STEP] for start in range(0, len(ids), RESULTS_PER_STEP)]

    async def read(step: list[int]) -> bool:
        await in_database(look_through, bot_id, step)
        return True

    await progress.work_through(steps, read, at_once=1)
    if is_whole := progress.done == len(steps):
        await in_database(_keep, bot_id, {"first_run_noted": 0})
    return {"is_whole": is_whole, "bot_id": bot_id}
