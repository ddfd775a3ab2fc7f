from dataclasses import dataclass, field

from django.db import transaction
from pydantic import ValidationError

from agents.models import published_agents
from agents.spec import AGENT_KINDS
from studio.accounts.audit import Topic, record
from studio.exchange.checking import faults_of
from studio.exchange.document import CaseDocument
from studio.exchange.saving import save_cases
from studio.history.agents import agent_keys, rename_agents
from studio.history.models import CaseChange
from studio.lib.loop import wait_for
from studio.lib.spec import Place, problems
from studio.suites.finding import live_case, lock_cases


def _placed(place: Place, fault: str) -> str:
    return f"Turn {int(place[1]) + 1}: {fault}" if place[:1] == ("turns",) and place[1:] else fault


@dataclass
class Restoration:
    """The state before a change, with today's names for its agents, and what stands in the way of going back to it."""

    change: CaseChange
    obstacles: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.state, self.agents = self.change.before, published_agents()
        for kind, name in rename_agents(self.state, self.change.agents, agent_keys()):
            gone = f"The {AGENT_KINDS[kind].label} “{name}” has been deleted since."
            if (kind, name) in self.agents:
                self.remarks.append(f"{gone} The one that has this name now is used in its place.")
            else:
                self.obstacles.append(f"{gone} Publish one of that name first.")
        if not self.obstacles:
            self.obstacles = [_placed(*fault) for fault in self._faults()]

    def _faults(self) -> list[tuple[Place, str]]:
        try:
            self.document = CaseDocument.model_validate(self.state)
        except ValidationError as error:
            return problems(error)
        specs = {name: agent.spec for name, agent in self.agents.items()}
        return list(wait_for(faults_of(self.document, specs, saving=True)).items())

    @transaction.atomic
    def carry_out(self) -> None:
        lock_cases(pk=self.change.case_id)
        case = live_case(self.change.case_id)
        save_cases([(case, self.document)], self.agents)
        when = f"{self.change.created_at.day} {self.change.created_at:%b %Y, %H:%M} UTC"
        case.changes.filter(pk=case.changes.values("pk")[:1]).update(note=f"Restored it as it was before {when}")
        record(Topic.TESTS, "restored the test {} as it was before {}", case, when)
