"""Test by talking: carries the editor's conversation on, replaying it first if the session no longer matches."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from django.db import transaction
from django.utils import timezone

from runs.coverage.sightings import note_talk
from runs.engine.attempt import take_turn
from runs.engine.records import TurnRecord
from runs.engine.simulated import character_in
from runs.engine.stage import Stage
from runs.models import Talk
from runs.simulations import character_of, exchanges_in
from runs.work.database import in_database
from runs.work.turn_rows import stored_turn
from studio.bots.models import Bot
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Exchange, Outcome, conversation_hashes, read_exchanges
from studio.lib.fields import seal, unseal
from studio.suites.spec import TurnSettings

# Bots forget idle sessions, usually without saying so.
SESSION_KEPT = timedelta(minutes=10)

_turns_taken: WeakValueDictionary[tuple[int, int], asyncio.Lock] = WeakValueDictionary()


@transaction.atomic
def _pick_up(
    case_id: int, bot_id: int, row_uid: str, wanted: Sequence[tuple[str, str]]
) -> tuple[Talk, Session | None] | None:
    """`wanted` holds each turn's hash, and the character of its simulator if it has one."""
    bot = Bot.objects.filter(pk=bot_id).first()
    if bot is None:
        return None
    saved, _ = Talk.objects.select_for_update().get_or_create(case_id=case_id, bot=bot)
    said = [(turn["conversation_hash"], character_of(turn.get("simulation"))) for turn in saved.turns]
    is_recent = saved.updated_at > timezone.now() - SESSION_KEPT and saved.started_at > bot.changed_at
    session = None
    if saved.sealed_session and is_recent and len(said) < len(wanted) and said == wanted[: len(said)]:
        session = Session(**unseal(saved.sealed_session))
    else:
        saved.turns, saved.started_at = [], timezone.now()
    saved.row_uid, saved.sealed_session, saved.updated_at = row_uid, "", timezone.now()
    saved.save()
    return saved, session


@transaction.atomic
def _put_down(saved: Talk, session: Session | None) -> None:
    # If another worker has started the conversation again meanwhile, this one is the older and gives way.
    Talk.objects.filter(pk=saved.pk, started_at=saved.started_at).update(
        turns=saved.turns, sealed_session=seal(asdict(session)) if session else "", updated_at=timezone.now()
    )
    if reply := saved.turns[-1]["reply"]:
        note_talk(saved.bot_id, saved.case_id, reply, saved.turns[-1].get("simulation"))


def _said_in(saved: Talk) -> list[Exchange]:
    turns = (exchanges_in(turn["user"], turn["reply"], turn.get("simulation")) for turn in saved.turns)
    return read_exchanges(exchange for turn in turns for exchange in turn)


async def talk(
    stage: Stage, case_id: int, bot_id: int, row_uid: str, slots: dict[str, Any], turns: list[dict[str, Any]]
) -> dict[str, Any]:
    """`turns` holds the settings of each turn, up to the one to send."""
    specs = [TurnSettings(**turn) for turn in turns]
    hashes = list(conversation_hashes(slots, (turn.stimulus for turn in specs)))
    wanted = [(digest, character_in(turn, stage.plan.agents)) for digest, turn in zip(hashes, specs, strict=True)]
    async with _turns_taken.setdefault((case_id, bot_id), asyncio.Lock()):
        found = await in_database(_pick_up, case_id, bot_id, row_uid, wanted)
        if found is None:
            return {}
        saved, session = found[0], found[1] or Session(seeded_slots=slots)

        async def write(record: TurnRecord) -> None:
            turn = specs[record.position]
            saved.turns[record.position :] = [{"id": turn.id, "user": turn.user, **stored_turn(record, stage.masker)}]
            is_whole = record.reply is not None and record.position == len(turns) - 1
            await in_database(_put_down, saved, session if is_whole else None)

        for position in range(len(saved.turns), len(turns)):
            turn = specs[position]
            record = TurnRecord(1, position, hashes[position], Outcome.PASSED)
            try:
                record.reply = await take_turn(
                    turn, session, stage, record, _said_in(saved) if turn.simulate else (), write
                )
            except BotError as error:
                record.outcome, record.message = Outcome.ERROR, str(error)
            await write(record)
            if record.reply is None:
                break
    return {}
