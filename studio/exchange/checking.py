"""The faults of a test that show only with its values put in, or only to the sandbox."""

from collections.abc import Mapping

from agents import shared
from agents.spec import AgentName, AgentSpec
from conditions.verifying import verify_filled
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import size_fault
from studio.lib.placeholders import Fillable
from studio.lib.spec import FieldError, Place
from studio.suites.filling import fillings


async def faults_of(test: CaseDocument, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> dict[Place, str]:
    """For each place in the test, the fault of the first row that has one there."""
    if fault := size_fault(test):
        return {("rows" if test.rows else "variables",): fault}
    rows = list(fillings(test.variables, test.rows))
    has_values = bool(test.variables or test.rows)
    faults: dict[Place, str] = {}
    said: list[tuple[Place, Fillable]] = [((), test), *((("turns", t), turn) for t, turn in enumerate(test.turns))]
    for place, spec in said:
        if (
            has_values
            and any(spec.names)
            and (found := next(filter(None, (row.attempt(spec)[1] for row in rows)), None))
        ):
            faults[*place, *found.place] = str(found)
    for t, turn in enumerate(test.turns):
        if turn.simulate:
            try:
                for row in rows:
                    row.apply(turn).simulator(agents)
            except FieldError as error:
                faults.setdefault(("turns", t, *error.place), str(error))
        for c, condition in enumerate(turn.conditions):
            try:
                if has_values or condition.unfilled:
                    await verify_filled(condition, rows, agents, saving=saving)
                else:
                    await condition.verify(shared.sandbox(), agents, saving=saving)
            except FieldError as error:
                faults["turns", t, "conditions", c, *error.place] = str(error)
    return faults
