"""The faults of a test that show only with its values put in, or only to the sandbox."""

from collections.abc import Mapping

from agents import shared
from agents.spec import AgentName, AgentSpec
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import expand
from studio.lib.spec import FieldError, Place


async def faults_of(test: CaseDocument, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> dict[Place, str]:
    """For each place in the test, the fault of the first row that has one there."""
    sandbox = shared.sandbox()
    faults: dict[Place, str] = {}
    # Conditions that need no second look: they are at fault already, or the same in every row.
    settled: set[Place] = set()
    for instance in expand(test):
        for place, message in instance.faults:
            faults.setdefault(place, message)
            settled.add(place[:4])
        for t, turn in enumerate(instance.test.turns):
            try:
                if turn.simulate:
                    turn.simulator(agents)
            except FieldError as error:
                faults.setdefault(("turns", t, *error.place), str(error))
            for c, condition in enumerate(turn.conditions):
                if (place := ("turns", t, "conditions", c)) in settled:
                    continue
                if is_as_written := condition is test.turns[t].conditions[c]:
                    settled.add(place)
                try:
                    await condition.verify(sandbox, agents, saving=saving)
                except FieldError as error:
                    row = "" if is_as_written else instance.cause
                    faults[*place, *error.place] = f"{row}{error}"
                    settled.add(place)
    return faults
