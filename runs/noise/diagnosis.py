"""Tells a judge that varies from a bot that does: grades one reply many times, and many replies once."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from conditions.scene import Scene
from conditions.spec import ConditionSpec
from runs.engine.attempt import take_turn
from runs.engine.records import TurnRecord
from runs.engine.stage import Stage
from studio.bots.spec import BotError, Session
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Exchange, Outcome, fingerprint, read_exchanges

TRIES = 8
# With fewer verdicts than this, steadiness could be chance.
ENOUGH = 4


async def _converse(stage: Stage, test: CaseDocument) -> list[Exchange] | BotError:
    session = Session(seeded_slots=test.slots)
    conversation: list[Exchange] = []
    try:
        for turn in test.turns:
            record = TurnRecord(1, 0, "", Outcome.ERROR)
            record.reply = await take_turn(turn, session, stage, record, conversation)
            conversation += record.exchanges(turn.user)
    except BotError as error:
        return error
    return conversation


def _content(scene: Scene) -> str:
    return fingerprint(
        [{**vars(exchange.reply), "seconds": 0, "user": exchange.user} for exchange in scene.conversation]
    )


def _counted(outcomes: Sequence[str]) -> dict[str, int]:
    counts = Counter(outcomes)
    return {"total": len(outcomes), **{key: counts[key] for key in ("passed", "failed", "error")}}


def _decided(outcomes: Sequence[str]) -> list[str]:
    return [outcome for outcome in outcomes if outcome != Outcome.ERROR]


async def _examine(condition: ConditionSpec, stored: Scene, fresh: list[Scene], failed_on: str) -> dict[str, Any]:
    faults: list[str] = []
    requests: set[str] = set()

    async def grade(scenes: Sequence[Scene]) -> list[str]:
        verdicts = await asyncio.gather(*map(condition.evaluate, scenes))
        faults.extend(verdict.message for verdict in verdicts if verdict.outcome is Outcome.ERROR)
        requests.update(verdict.request for verdict in verdicts)
        return [verdict.outcome for verdict in verdicts]

    times = 1 if condition.plain else TRIES
    on_stored, on_fresh = await asyncio.gather(grade([stored] * times), grade(fresh))
    # A judge that is sure of the stored reply may still waver on the one that it answered otherwise.
    others = [s for s, outcome in zip(fresh, on_fresh, strict=True) if outcome not in (*on_stored, Outcome.ERROR)]
    on_other = await grade(others[:1] * times) if not condition.plain else []

    # A judge that seldom errs may not do so in these tries, so its first verdict counts if it was asked the same.
    in_its_run = [Outcome.FAILED] if failed_on and failed_on in requests else []
    by_content = defaultdict(list, {_content(stored): [*in_its_run, *on_stored]})
    for scene, outcome in [*zip(fresh, on_fresh, strict=True), *((others[0], outcome) for outcome in on_other)]:
        by_content[_content(scene)].append(outcome)
    if not condition.plain and any(len(set(_decided(outcomes))) > 1 for outcomes in by_content.values()):
        cause = "grader"
    elif len(_decided(on_fresh)) < ENOUGH or (not condition.plain and len(_decided(on_stored)) < ENOUGH):
        cause = "unknown"
    elif len(set(_decided(on_fresh))) > 1:
        cause = "bot"
    else:
        cause = "bot_then" if others and _decided(on_stored) else "neither"
    return {
        "sentence": condition.description,
        "grader": "" if condition.plain else condition.key if condition.agent else "judge",
        "cause": cause,
        "in_its_run": _counted(in_its_run),
        "stored": _counted(on_stored),
        "fresh": _counted(on_fresh),
        "other": _counted(on_other),
        "distinct": len(set(map(_content, fresh))),
        "fault": next(iter(faults), ""),
    }


async def diagnose(
    stage: Stage, test: dict[str, Any], said: list[dict[str, Any]], is_altered: bool, requests: list[str]
) -> dict[str, Any]:
    """`test` ends with the turn that failed, which holds only the conditions that did. `said` is that attempt's.

    `requests` holds, for each of those conditions, what a model was asked when it failed, or "".
    """
    played, toolkit = CaseDocument.model_validate(test), stage.toolkit.asking_afresh
    stored = Scene(read_exchanges(said), played.slots, toolkit, is_altered)
    conversations = await asyncio.gather(*(_converse(stage, played) for _ in range(TRIES)))
    fresh = [Scene(talk, played.slots, toolkit) for talk in conversations if isinstance(talk, list)]
    broken = [str(talk) for talk in conversations if isinstance(talk, BotError)]
    suspects = zip(played.turns[-1].conditions, requests, strict=True)
    findings = await asyncio.gather(*(_examine(condition, stored, fresh, request) for condition, request in suspects))
    return {
        "turn": len(played.turns),
        "findings": findings,
        "broken": broken,
        "is_simulated": any(turn.simulate for turn in played.turns),
    }
