"""A long conversation is drawn a few turns at a time. The others are folded to a line, with their outcome."""

from html import escape

from django.utils.safestring import SafeString

from runs.transcript import Step
from studio.lib.conversation import Outcome
from studio.lib.tags import badge
from studio.lib.text import shorten

WHOLE_UP_TO, OPEN_AT_ONCE = 12, 6
# How many turns before the wanted one are open.
_LEAD = 2


def open_turns(count: int, wanted: int, first: int | None = None) -> range:
    """Their numbers, from 1. Those from `first` on stay open while the wanted turn is among them."""
    if count <= WHOLE_UP_TO:
        return range(1, count + 1)
    if first is None or not first <= wanted < first + OPEN_AT_ONCE:
        first = wanted - _LEAD
    first = max(1, min(first, count - OPEN_AT_ONCE + 1))
    return range(first, first + OPEN_AT_ONCE)


def folded_line(step: Step) -> SafeString:
    """A page has up to a thousand, which a template draws several times slower."""
    words = escape(shorten(step.simulated["goal"] if step.simulated else step.user, 160)) or "The bot speaks first"
    is_unchecked = step.status == Outcome.PASSED and not step.checks
    outcome = '<span class="quiet">No conditions</span>' if is_unchecked else badge(step.status)
    return SafeString(
        f'<span class="number">Turn {step.number}</span><span class="clip" dir="auto">{words}</span>{outcome}'
    )
