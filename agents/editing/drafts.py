"""An agent has one draft, which all its editors share. It holds the form as typed, so nothing typed is refused."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from django.db import transaction

from agents.editing.form import AgentForm, Typed
from agents.editing.kinds import FORMS
from agents.models import Agent
from studio.accounts.models import User
from studio.lib.conversation import fingerprint


@dataclass
class Draft:
    """What the editor shows: the saved draft, or else the published version."""

    agent: Agent

    @cached_property
    def published(self) -> Typed:
        return FORMS[self.agent.kind].typed_for(self.agent.spec) if self.agent.current else {}

    @property
    def typed(self) -> Typed:
        return self.agent.draft["typed"] if self.agent.draft else self.published

    @property
    def revision(self) -> str:
        return fingerprint([self.typed, self.agent.number])

    @property
    def is_behind(self) -> bool:
        """Another version was imported or restored after the draft was begun."""
        return bool(self.agent.draft) and self.agent.draft["base"] != self.agent.number

    @property
    def author(self) -> str:
        """Who touched it last, if that is known."""
        agent = self.agent
        return agent.draft["by"] if agent.draft else agent.current.author_name if agent.current else ""

    def form(self, typed: Typed | None = None) -> AgentForm[Any]:
        return FORMS[self.agent.kind](self.typed if typed is None else typed, self.agent)

    def keep(self, typed: Typed, author: User) -> None:
        agent = self.agent
        base = agent.draft["base"] if agent.draft else agent.number
        agent.draft = None if typed == self.published else {"typed": typed, "by": author.name, "base": base}
        name = " ".join(typed.get("name", [""])[0].split())[:200]
        # No test names it yet, so the list can show its new name at once.
        if agent.current is None and name and not agent.is_taken(name):
            agent.name = name
        agent.save()


@transaction.atomic
def begin(kind: str, name: str, typed: Typed, author: User) -> Agent:
    agent = Agent(kind=kind)
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    Draft(agent).keep(typed | {"name": [next(name for name in names if not agent.is_taken(name))]}, author)
    return agent


class Difference(NamedTuple):
    label: str
    before: str
    after: str


def _in_words(form: AgentForm[Any], name: str) -> str:
    field = form[name]
    if name == "variables":
        return "\n".join(f"{row.name} ({row.details.label}): {row.words}" for row in field.data)
    labels = dict(getattr(field.field, "choices", ()))
    values = field.data if isinstance(field.data, list) else [field.data or ""]
    return ", ".join(labels.get(value, value) for value in values)


def differences(agent: Agent, before: Typed, after: Typed) -> list[Difference]:
    old, new = Draft(agent).form(before), Draft(agent).form(after)
    names = dict.fromkeys(["name", new.text.name, *new.fields])
    found = (Difference(str(new[name].label), _in_words(old, name), _in_words(new, name)) for name in names)
    return [difference for difference in found if difference.before != difference.after]
