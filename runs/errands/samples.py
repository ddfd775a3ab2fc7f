"""The conversations that an agent can be tried on: a turn of a past run, or one that is pasted."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from agents.models import Agent
from runs.models import TurnResult
from runs.simulations import exchanges_in
from studio.bots.connectors.http.contract import read_reply
from studio.lib.conversation import PARTS
from studio.lib.forms import TypedText, read_json
from studio.lib.searching import holding

MOST_OFFERED = 30
# Only the newest turns are searched, so that the list is as quick after a year of runs.
MOST_SEARCHED = 20_000


def _answered() -> QuerySet[TurnResult]:
    return TurnResult.objects.exclude(reply=None).select_related("result").defer("evidence", "verdicts")


def user_text(turn: TurnResult) -> str:
    frozen = turn.result.test["turns"][turn.position]
    return str(frozen.get("goal") or frozen["user"])


def conversation_up_to(last: TurnResult) -> list[dict[str, Any]]:
    """Empty unless each of those turns has its reply. With `keep_going`, one may be stored before an earlier one."""
    said = last.result.turns.filter(repeat=last.repeat, attempt=last.attempt, position__lte=last.position)
    turns = [exchanges_in(user_text(turn), turn.reply, turn.simulation) for turn in said.defer("evidence")]
    return [exchange for turn in turns for exchange in turn] if all(turns) and len(turns) > last.position else []


def offered_turns(agent: Agent, search: str) -> list[TurnResult]:
    """The newest distinct exchanges. Those of tests that use the agent come first."""
    newest = TurnResult.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    turns = _answered().filter(pk__gt=newest - MOST_SEARCHED).order_by("-pk")
    turns = turns.filter(holding("text", search) | holding("result__name", search))
    distinct: dict[tuple[str, str], TurnResult] = {}
    for found in (turns.filter(result__case__in=agent.conditions.values("turn__case")), turns):
        for turn in found[: MOST_OFFERED * 5]:
            distinct.setdefault((turn.conversation_hash, turn.text), turn)
    return list(distinct.values())[:MOST_OFFERED]


class SampleForm(forms.Form):
    """A valid one has `details`, for the errand."""

    source = forms.ChoiceField(choices=[("stored", "stored"), ("pasted", "pasted")])
    turn = forms.IntegerField(label="Stored turn", required=False)
    user = TypedText(label="The user says", required=False)
    reply = TypedText(label="The bot replies", required=False)
    reported = TypedText(label="What the bot reported", required=False)

    def clean(self) -> None:
        if not self.errors:
            self.details = self._stored() if self.cleaned_data["source"] == "stored" else self._pasted()

    def _stored(self) -> dict[str, Any]:
        last = _answered().filter(pk=self.cleaned_data["turn"]).first()
        if last is None or not (turns := conversation_up_to(last)):
            raise forms.ValidationError("Choose a stored turn, or paste an exchange.")
        return {"turns": turns, "slots": last.result.test.get("slots", {})}

    def _pasted(self) -> dict[str, Any]:
        user, text, reported = (self.cleaned_data[name] for name in ("user", "reply", "reported"))
        parts = read_json(reported) if reported.strip() else {}
        if not isinstance(parts, dict) or parts.keys() - PARTS.keys():
            raise forms.ValidationError(f"What the bot reported is a JSON object with any of: {', '.join(PARTS)}.")
        if not text.strip() and not parts:
            raise forms.ValidationError("Paste what the bot replied.")
        try:
            reply = read_reply({"replies": [text] if text else [], **parts})
        except ValueError as error:
            raise forms.ValidationError(f"In what the bot reported, {error}.") from None
        return {"turns": [{"user": user, "reply": vars(reply)}], "slots": {}}
