"""Test by talking: carries the editor's conversation on, replaying it first if the session no longer matches."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from django.db import transaction
from django.utils import timezone

from runs.engine.attempt import take_turn
from runs.engine.records import TurnRecord
from runs.engine.stage import Stage
from runs.models import Talk
from runs.work.database import in_database
from runs.work.turn_rows import stored_turn
from studio.bots.models import Bot, names_in, remember_names
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Outcome, Reply, conversation_hashes
from studio.lib.fields import seal, unseal
from studio.suites.spec import TurnSettings

# Bots forget idle sessions, usually without saying so.
SESSION_KEPT = timedelta(minutes=10)

_turns_taken: WeakValueDictionary[tuple[int, int], asyncio.Lock] = WeakValueDictionary()


@transaction.atomic
def _pick_up(case_id: int, bot_id: int, row_uid: str, hashes: Sequence[str]) -> tuple[Talk, Session | None] | None:
    bot = Bot.objects.filter(pk=bot_id).first()
    if bot is None:
        return None
    saved, _ = Talk.objects.select_for_update().get_or_create(case_id=case_id, bot=bot)
    said = [turn["conversation_hash"] for turn in saved.turns]
    is_recent = saved.updated_at > timezone.now() - SESSION_KEPT and saved.started_at > bot.changed_at
    session = None
    if saved.sealed_session and is_recent and len(said) < len(hashes) and said == hashes[: len(said)]:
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
        remember_names(saved.bot_id, names_in(Reply(**reply)))


async def talk(
    stage: Stage, case_id: int, bot_id: int, row_uid: str, slots: dict[str, Any], turns: list[dict[str, Any]]
) -> dict[str, Any]:
    """`turns` holds the settings of each turn, up to the one to send."""
    specs = [TurnSettings(**turn) for turn in turns]
    hashes = list(conversation_hashes(slots, (turn.stimulus for turn in specs)))
    async with _turns_taken.setdefault((case_id, bot_id), asyncio.Lock()):
        found = await in_database(_pick_up, case_id, bot_id, row_uid, hashes)
        if found is None:
            return {}
        saved, session = found[0], found[1] or Session(seeded_slots=slots)
        for position in range(len(saved.turns), len(turns)):
            turn = specs[position]
            record = TurnRecord(1, position, hashes[position], Outcome.PASSED)
            try:
                record.reply = await take_turn(turn, session, stage, record)
            except BotError as error:
                record.outcome, record.message = Outcome.ERROR, str(error)
            saved.turns.append({"id": turn.id, "user": turn.user, **stored_turn(record, stage.masker)})
            is_whole = record.reply is not None and position == len(turns) - 1
            await in_database(_put_down, saved, session if is_whole else None)
            if record.reply is None:
                break
    return {}
