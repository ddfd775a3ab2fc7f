"""What the bot did in the same turn at other times."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from runs.models import Result, TurnResult
from runs.noise.history import live_results
from studio.bots.models import Bot
from studio.lib.conversation import Reply
from studio.suites.models import Turn

MOST_REPLIES = 5
MOST_RESULTS = 12


@dataclass
class History:
    # Replies to the same conversation, newest first.
    replies: list[Reply] = field(default_factory=list)
    # Whether the oldest is from another day. A date is the same in every run of one day.
    spans_days: bool = False
    # Replies to this turn in the test's other rows.
    other_rows: list[Reply] = field(default_factory=list)


def _stored(results: list[Result], turn: Turn) -> list[TurnResult]:
    places = {
        (result.pk, position)
        for result in results
        for position, frozen in enumerate(result.test["turns"])
        if frozen.get("id") == turn.uid
    }
    found = TurnResult.objects.filter(result__in=results, position__in={position for _, position in places})
    newest = found.exclude(reply=None).defer("evidence", "verdicts", "text").order_by("-pk")[: MOST_RESULTS * 4]
    return [stored for stored in newest if (stored.result_id, stored.position) in places]


def history_of(turn: Turn, bot: Bot, row_id: str, digest: str, reply: Reply, when: datetime) -> History:
    """Leaves out `reply` itself, which came at `when` in the conversation with this digest."""
    results = live_results(bot.pk).filter(case=turn.case_id).select_related("run").defer("run__plan")
    own = {result.pk: result for result in results.filter(row_uid=row_id)[:MOST_RESULTS]}
    # The reply time is part of a reply, so only the very same one is equal.
    same = [stored for stored in _stored(list(own.values()), turn) if stored.conversation_hash == digest]
    earlier = [stored for stored in same if Reply(**stored.reply) != reply][:MOST_REPLIES]
    others = _stored(list(results.exclude(row_uid__in=[row_id, ""])[:MOST_RESULTS]), turn) if row_id else []
    return History(
        [Reply(**stored.reply) for stored in earlier],
        any(when - own[stored.result_id].run.replied_at >= timedelta(days=1) for stored in earlier),
        [Reply(**stored.reply) for stored in others],
    )
