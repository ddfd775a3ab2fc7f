"""Whether a result still speaks of its test as that stands now."""

from collections.abc import Iterable, Mapping
from typing import Any

from agents.models import published_agents
from agents.spec import AgentName, AgentSpec, SimulatorSpec
from studio.exchange.loading import askers_in, case_data
from studio.lib.conversation import fingerprint
from studio.suites.models import Case


def _without(data: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    # A test from the database spells out empty lists, and one from a document leaves them out.
    return {key: value for key, value in data.items() if value and key not in keys}


class Substance:
    """Fingerprints all in a test but its rows, and in the agents that it uses, that could change its outcome."""

    def __init__(self, agents: Mapping[AgentName, AgentSpec]) -> None:
        self._agents = sorted((name, fingerprint(agent.as_data())) for name, agent in agents.items())

    def of(self, test: Mapping[str, Any]) -> str:
        turns = [_without(turn) for turn in test.get("turns", [])]
        conditions = [condition for turn in turns for condition in turn.get("conditions", [])]
        askers = conditions + [{SimulatorSpec.key: turn["simulate"]} for turn in turns if "simulate" in turn]
        used = [digest for (kind, name), digest in self._agents if any(asker.get(kind) == name for asker in askers)]
        return fingerprint([_without(test, "id", "name", "tags", "turns", "rows"), turns, used])


def of_row(substance: str, row: Mapping[str, Any]) -> str:
    """An edit of one row leaves the results of the others standing."""
    return fingerprint([substance, row]) if row else substance


def substances(case_ids: Iterable[int]) -> dict[int, str]:
    """Of those tests as they are now."""
    tests = case_data(Case.objects.filter(pk__in=list(case_ids)))
    agents = published_agents(spec.agent for spec in askers_in(tests.values()) if spec.agent)
    substance = Substance({name: agent.spec for name, agent in agents.items()})
    return {pk: substance.of(test) for pk, test in tests.items()}
