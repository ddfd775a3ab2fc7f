import math
from collections.abc import Awaitable, Callable
from typing import Any

from runs.calibration.errands import check_version, preview_edit
from runs.coverage.errands import fetch_names, read_old_runs
from runs.engine.plan import Credentials, Plan
from runs.engine.stage import open_stage
from runs.errands.agents import make_specific, try_agent, try_simulator
from runs.errands.connections import try_bot, try_provider
from runs.errands.progress import Progress
from runs.errands.talking import talk
from runs.models import DONE, RUNNING, WAITING, Errand
from runs.noise.diagnosis import diagnose
from runs.rows.rewording import reword
from runs.suggesting.criteria import suggest_criteria
from runs.work.database import in_database, once_in_database
from runs.work.verdict_store import StoredVerdicts
from studio.lib.fields import UnreadableSecretError, unseal
from studio.lib.limits import Limiter

# What each returns is masked, stored, and shown by templates/errands/KIND.html.
ERRANDS: dict[str, Callable[..., Awaitable[dict[str, Any]]]] = {
    "try_bot": try_bot,
    "try_provider": try_provider,
    "talk": talk,
    "reword": reword,
    "suggest_criteria": suggest_criteria,
    "fetch_names": fetch_names,
    "diagnose": diagnose,
    "try_agent": try_agent,
    "try_simulator": try_simulator,
    "make_specific": make_specific,
}
# These are also given a Progress, with which they can be watched and stopped.
LONG_ERRANDS: dict[str, Callable[..., Awaitable[dict[str, Any]]]] = {
    "check_version": check_version,
    "read_old_runs": read_old_runs,
    "preview_edit": preview_edit,
}


def _claim(errand_id: int, token: str) -> Errand | None:
    errand = Errand.objects.filter(pk=errand_id)
    return errand.get() if errand.filter(status=WAITING).update(status=RUNNING, holder=token) else None


def _finish(errand_id: int, output: dict[str, Any], error: str) -> None:
    Errand.objects.filter(pk=errand_id, status=RUNNING).update(status=DONE, output=output, error=error, sealed_input="")


async def do_errand(errand_id: int, token: str, limiter: Limiter) -> None:
    errand = await once_in_database(_claim, errand_id, token)
    if errand is None:
        return
    credentials, output, error = Credentials(), {}, ""
    verdicts = StoredVerdicts()
    try:
        given = unseal(errand.sealed_input)
        credentials = Credentials(**given["credentials"])
        async with open_stage(
            Plan.from_data(given["plan"], credentials), limiter, urgent=True, verdicts=verdicts
        ) as stage:
            if errand.kind in LONG_ERRANDS:
                work = LONG_ERRANDS[errand.kind](stage, Progress(errand_id, verdicts), **given["details"])
            else:
                work = ERRANDS[errand.kind](stage, **given["details"])
            output = stage.masker.value(await work)
        await verdicts.flush()
    except UnreadableSecretError as fault:
        error = str(fault)
    except Exception as fault:
        credentials.masker().log(fault)
        error = "Turnproof broke while doing this. The worker's log says why."
    await in_database(_finish, errand_id, output, error, patience=math.inf)
