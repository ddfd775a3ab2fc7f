"""Which tests use an agent, and what they would lose by a change to it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q

from agents import shared
from agents.models import Agent
from studio.lib.loop import wait_for
from studio.lib.text import count


def in_live_tests(prefix: str = "") -> Q:
    """Conditions that are not deleted, and are in nothing that is."""
    return Q(**{f"{prefix}{path}deleted_at": None for path in ("", "turn__", "turn__case__", "turn__case__suite__")})


class Usage:
    """Conditions and tests belong to the layers above, so they are reached by their relations and not by name."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    @cached_property
    def conditions(self) -> Any:
        ordered = ("turn__case__suite__name", "turn__case__position", "turn__position", "position")
        return self.agent.conditions.filter(in_live_tests()).select_related("turn__case__suite").order_by(*ordered)

    @cached_property
    def _rows(self) -> list[tuple[int, int, dict[str, Any]]]:
        return list(self.conditions.values_list("turn__case__suite", "turn__case", "settings"))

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
        conditions = self.agent.conditions.filter(turn__deleted_at=None).exclude(in_live_tests())
        return conditions.values("turn__case").distinct().count()

    @property
    def is_free(self) -> bool:
        return not self.agent.conditions.filter(turn__deleted_at=None).exists()


@transaction.atomic
def delete_if_free(agent: Agent) -> bool:
    if not Usage(agent).is_free:
        return False
    # A deleted turn goes for good with it, or it could come back with a check missing.
    for condition in agent.conditions.select_related("turn"):
        condition.turn.delete()
    agent.conditions(manager="everything").all().delete()
    agent.delete()
    return True


@dataclass
class Loss:
    """A variable that would be dropped, and the tests that need it."""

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
    for condition in Usage(agent).conditions if dropped else ():
        for name in wait_for(condition.spec.variables_needed(shared.sandbox())).intersection(dropped):
            needing[name][condition.turn.case] = None
    return [Loss(name, list(tests)) for name, tests in needing.items() if tests]
