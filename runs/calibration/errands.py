"""What "Check this version" and "See what would change" do.

Each first counts its model calls. If they are more than the person has agreed to, it answers with the count alone.
"""

from typing import Any

from runs.calibration.answers import keep_answer
from runs.calibration.cases import cases_to_check, cases_to_preview
from runs.calibration.changes import Pair, compare
from runs.calibration.trials import Trial, Trials
from runs.engine.stage import Stage
from runs.errands.progress import Progress
from runs.work.database import in_database
from studio.lib.conversation import fingerprint

DRAFT = "The draft"


def version_name(number: int) -> str:
    """In the plan, and so in any error, an agent goes by this name."""
    return f"Version {number}"


async def _try(stage: Stage, progress: Progress, wanted: list[Trial], version: int, calls: int) -> dict[str, Any]:
    async def keep(trial: Trial) -> None:
        if trial.agent.name != DRAFT and trial.case.review_id and trial.answer:
            await in_database(keep_answer, trial.case.review_id, version, trial.answer)

    trials = Trials(stage, wanted)
    await trials.count_calls()
    if trials.calls > calls:
        return {"needs": {"calls": trials.calls, "is_upper_bound": trials.is_upper_bound, "has_grown": calls > 0}}
    await trials.run(progress, keep)
    return {"fault": trials.fault, "fix": trials.fix, "calls": stage.spending.calls, "cost": stage.spending.cost}


async def check_version(
    stage: Stage, progress: Progress, agent_kind: str, agent_id: int, version: int, calls: int
) -> dict[str, Any]:
    agent = stage.plan.agents[agent_kind, version_name(version)]
    trials = [Trial(agent, case) for case in await in_database(cases_to_check, agent_id, version)]
    outcome = await _try(stage, progress, trials, version, calls)
    tried = sum(trial.answer is not None for trial in trials)
    return outcome | {
        "kind": agent_kind,
        "agent_id": agent_id,
        "version": version,
        "cases": len(trials),
        "tried": tried,
    }


async def preview_edit(
    stage: Stage, progress: Progress, agent_kind: str, agent_id: int, version: int, calls: int, revision: str
) -> dict[str, Any]:
    draft, published = stage.plan.agents[agent_kind, DRAFT], stage.plan.agents.get((agent_kind, version_name(version)))
    # Of a judge, a condition with its own instructions uses all but the text.
    wording = {"name", draft.text_field}
    reaches_all = bool(published and published.model_dump(exclude=wording) != draft.model_dump(exclude=wording))
    cases = await in_database(cases_to_preview, agent_id, version, reaches_all)
    sides = [
        (Trial(published, case, case.published, is_for_comparison=True) if published else None, Trial(draft, case))
        for case in cases
    ]
    wanted = [trial for side in sides for trial in side if trial]
    outcome = await _try(stage, progress, wanted, version, calls)
    pairs = [
        Pair(new.case, old.answer if old else None, new.answer)
        for old, new in sides
        if new.answer and (old is None or old.answer)
    ]
    about = {"kind": agent_kind, "agent_id": agent_id, "version": version, "revision": revision, "cases": len(cases)}
    answers = [[p.case.review_id, p.after._asdict()] for p in pairs if p.case.review_id and p.after.passed is not None]
    digest = fingerprint(draft.version_data())
    return outcome | about | compare(pairs) | {"draft_digest": digest, "draft_answers": answers}
