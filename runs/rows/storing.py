"""Saves a test's variables and rows, if the whole test still holds with them."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from agents.models import published_agents
from studio.exchange.checking import faults_of
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import located
from studio.exchange.loading import data_of
from studio.lib.loop import wait_for
from studio.lib.placeholders import placeholder
from studio.lib.spec import problems
from studio.suites.finding import lock_cases
from studio.suites.models import Case
from studio.suites.rows import columns_of

_MOST_SHOWN = 10
_KEYS = ("variables", "rows")


class CannotStoreError(Exception):
    """Its arguments are the reasons."""


def _known(test: CaseDocument) -> set[str]:
    return {*test.variables, *columns_of(test.rows or [])}


def _new_faults(before: CaseDocument, after: CaseDocument) -> Iterator[str]:
    # Otherwise its braces would be sent to the bot, or looked for in the reply.
    if lost := sorted((_known(before) - _known(after)).intersection(after.names_used)):
        yield from (f"The test still uses {placeholder(name)}. Keep that name until nothing does." for name in lost)
        return
    saved = published_agents(asker.agent for asker in after.askers if asker.agent)
    agents = {name: agent.spec for name, agent in saved.items()}
    if faults := wait_for(faults_of(after, agents, saving=True)):
        old = wait_for(faults_of(before, agents, saving=True))
        yield from (located(place, message) for place, message in faults.items() if old.get(place) != message)


def checked(before: dict[str, Any], **changes: Any) -> CaseDocument:
    """The test with these changes. Raises CannotStoreError."""
    try:
        after = CaseDocument.model_validate(before | changes)
    except ValidationError as error:
        raise CannotStoreError(*(message for _, message in problems(error)[:_MOST_SHOWN])) from None
    if faults := list(_new_faults(CaseDocument.model_validate(before), after)):
        raise CannotStoreError(*faults[:_MOST_SHOWN])
    return after


def store(case: Case, before: dict[str, Any], after: CaseDocument) -> None:
    """Call it in a transaction. Checking takes too long to hold the lock for, so this looks again."""
    lock_cases(pk=case.pk)
    case.refresh_from_db()
    if data_of(case) != before:
        raise CannotStoreError("Someone else saved this test at the same moment. Try again.")
    others = {key: value for key, value in case.settings.items() if key not in _KEYS}
    case.settings = others | {key: getattr(after, key) for key in _KEYS if getattr(after, key)}
    case.save(update_fields=["settings"])
