"""How the editor, which is of a lower layer, shows the last replies and verdicts."""

from collections.abc import Collection
from html import escape
from typing import Any

from django import template
from django.utils.safestring import SafeString

from conditions.offers import offers
from runs.folding import folded_line
from runs.latest import Latest
from runs.latest.overlay import EditorStep
from runs.models import WAITING
from studio.bots.models import Bot
from studio.lib.conversation import Reply
from studio.suites.models import Case

register = template.Library()

_FOLDED = (
    '<li id="turn-{0}" class="turn" data-turn="{0}" data-folded>'
    '<button class="card folded" aria-expanded="false">{1}</button></li>'
)


@register.simple_tag
def latest_conversation(case: Case, bot: Bot | None, selected_turn: int | None, row_id: str = "") -> dict[str, Any]:
    latest = Latest(case, bot, row_id)
    # Read first: a write that lands while the steps are read then shows up in the next poll.
    cursor = latest.cursor
    steps = latest.steps()
    answered = [step for step in steps if step.heard]
    troubled = [step for step in steps if step.status in ("failed", "error")]
    chosen = [step for step in steps if step.turn.pk == selected_turn]
    selected = next(iter(chosen or troubled or answered[::-1] or steps), None)
    offered = None
    if selected and selected.reply:
        specs, is_simulated = (check.spec for check in selected.checks), bool(selected.simulated)
        offered = offers(Reply(**selected.reply), selected.earlier_slots, specs, is_simulated=is_simulated)
    return {
        "state": latest,
        "cursor": cursor,
        "steps": steps,
        "answered": len(answered),
        "troubled": next(iter(troubled), None),
        "awaited": next((step for step in steps if step.status == WAITING), None),
        "outdated": [step for step in steps if step.is_outdated],
        "selected": selected,
        "offers": offered,
        "is_outdated": latest.is_outdated,
    }


@register.simple_tag
def folded_steps(steps: list[EditorStep], numbers: range, kept: Collection[int]) -> list[tuple[EditorStep, str]]:
    """Each with its one line, unless its number or its turn's key is among the open ones."""
    return [
        (step, "")
        if step.number in numbers or step.turn.pk in kept
        else (step, SafeString(_FOLDED.format(step.turn.pk, folded_line(step))))
        for step in steps
    ]


@register.filter
def as_options(names: list[str]) -> SafeString:
    """A bot may have thousands, too many for a loop in a template."""
    return SafeString("".join(f'<option value="{escape(name)}">' for name in names))
