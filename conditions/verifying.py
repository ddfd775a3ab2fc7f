"""Checks a condition with each row's values put in."""

from collections.abc import Iterable, Mapping

from agents import shared
from agents.spec import AgentName, AgentSpec
from conditions.spec import ConditionSpec
from studio.lib.spec import FieldError
from studio.suites.filling import Filling


async def verify_filled(
    spec: ConditionSpec, fillings: Iterable[Filling], agents: Mapping[AgentName, AgentSpec], *, saving: bool
) -> None:
    """Raises FieldError for the first row that has a fault."""
    names, seen = list(spec.names), set()
    for filling in fillings:
        values = repr([filling.given.get(name, ...) for name in names])
        if values in seen:
            continue
        seen.add(values)
        filled = filling.apply(spec)
        try:
            await filled.verify(shared.sandbox(), agents, saving=saving)
        except FieldError as error:
            raise (error if filled is spec else filling.blame(error)) from None
        if not names:
            break
