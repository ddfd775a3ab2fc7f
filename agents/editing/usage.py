"""Which tests use an agent, and what they would lose by a change to it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Count, Q

from agents import shared
from agents.models import Agent
from agents.overrides import fits
from agents.spec import AGENT_KINDS
from studio.lib.loop import wait_for
from studio.lib.placeholders import fill_value
from studio.lib.text import count

# From a condition or a turn that names an agent, to the turn.
_TO_TURN = {"conditions": "turn__", "turns": ""}


def in_live_tests(prefix: str = "", used_in: str = "conditions") -> Q:
    """Conditions, or turns, that are not deleted, and are in nothing that is."""
    turn = _TO_TURN[used_in]
    return Q(**{f"{prefix}{path}deleted_at": None for path in ("", turn, f"{turn}case__", f"{turn}case__suite__")})


def number_of_tests(kind: str) -> Count:
    """For a list of agents."""
    used_in = AGENT_KINDS[kind].used_in
    return Count(f"{used_in}__{_TO_TURN[used_in]}case", filter=in_live_tests(f"{used_in}__", used_in), distinct=True)


class Usage:
    """Conditions and tests belong to the layers above, so they are reached by their relations and not by name."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        used_in = agent.spec_class.used_in
        self._all, self._turn, self._live = getattr(agent, used_in), _TO_TURN[used_in], in_live_tests("", used_in)

    @cached_property
    def uses(self) -> Any:
        """The conditions, or the turns, that name it."""
        turn = self._turn
        ordered = (f"{turn}case__suite__name", f"{turn}case__position", f"{turn}position", "position")
        return self._all.filter(self._live).select_related(f"{turn}case__suite").order_by(*ordered)

    @cached_property
    def _rows(self) -> list[tuple[int, int, dict[str, Any]]]:
        return list(self.uses.values_list(f"{self._turn}case__suite", f"{self._turn}case", "settings"))

    @property
    def suites(self) -> int:
        return len({suite for suite, _, _ in self._rows})

    @property
    def tests(self) -> int:
        return len({test for _, test, _ in self._rows})

    @property
    def tests_with_own_text(self) -> int:
        """Those that a change to the text alone does not reach."""
        field = self.agent.spec_class.text_field
        return self.tests - len({test for _, test, settings in self._rows if field not in settings})

    @property
    def overriding(self) -> Counter[str]:
        """The number of tests that override each variable."""
        pairs = {(test, name) for _, test, settings in self._rows for name in settings.get("variables", ())}
        return Counter(name for _, name in pairs)

    @property
    def deleted_tests(self) -> int:
        """Those that could be restored, and would need the agent then."""
        return int(self._in_kept_turns.exclude(self._live).values(f"{self._turn}case").distinct().count())

    @property
    def is_free(self) -> bool:
        return not self._in_kept_turns.exists()

    @property
    def _in_kept_turns(self) -> Any:
        return self._all.filter(**{f"{self._turn}deleted_at": None})


@transaction.atomic
def delete_if_free(agent: Agent) -> bool:
    if not Usage(agent).is_free:
        return False
    # A deleted turn goes for good with it, or it could come back with a check missing.
    for condition in agent.conditions.select_related("turn"):
        condition.turn.delete()
    agent.conditions(manager="everything").all().delete()
    agent.turns(manager="everything").all().delete()
    agent.delete()
    return True


@dataclass
class Loss:
    """A variable that would be dropped or change its type, and the tests that need it as it is."""

    variable: str
    tests: list[Any]

    def __str__(self) -> str:
        names = ", ".join(f"{test.name} (in {test.suite.name})" for test in self.tests[:5])
        more = ", …" if len(self.tests) > 5 else ""
        return (
            f"The variable “{self.variable}” cannot be dropped, because it is overridden or used in "
            f"{count(len(self.tests), 'test')}: {names}{more}."
        )


def losses_from(agent: Agent, dropped: Collection[str]) -> list[Loss]:
    needing: dict[str, dict[Any, None]] = {name: {} for name in sorted(dropped)}
    for use in Usage(agent).uses if dropped else ():
        for name in wait_for(use.spec.variables_needed(shared.sandbox())).intersection(dropped):
            needing[name][use.case] = None
    return [Loss(name, list(tests)) for name, tests in needing.items() if tests]


def misfits_from(agent: Agent, variables: Mapping[str, Any]) -> list[Loss]:
    """The tests whose own values would not suit a variable's new type."""
    published = agent.spec.variables if agent.current else {}
    changed = [name for name in variables if name in published and type(variables[name]) is not type(published[name])]
    unfit: dict[str, dict[Any, None]] = {name: {} for name in changed}
    for use in Usage(agent).uses if changed else ():
        own = use.settings.get("variables", {})
        for name in own.keys() & changed:
            if not all(fits(fill_value(own[name], row.given), variables[name]) for row in use.case.fillings):
                unfit[name][use.case] = None
    return [Loss(name, list(tests)) for name, tests in unfit.items() if tests]
