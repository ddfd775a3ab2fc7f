"""Whether a result still speaks of its test as that stands now."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.models import published_agents
from agents.spec import AgentName, AgentSpec, SimulatorSpec
from runs.models import Result
from studio.bots.models import Bot
from studio.exchange.loading import case_data, conditions_with_needs
from studio.lib.conversation import fingerprint
from studio.suites.models import Case


def _without(data: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    # A test from the database spells out empty lists, and one from a document leaves them out.
    return {key: value for key, value in data.items() if value and key not in keys}


class Substance:
    """Fingerprints all in a test, and in the agents that it uses, that could change its outcome."""

    def __init__(self, agents: Mapping[AgentName, AgentSpec]) -> None:
        self._agents = sorted((name, fingerprint(agent.as_data())) for name, agent in agents.items())

    def of(self, test: Mapping[str, Any]) -> str:
        turns = [_without(turn) for turn in test.get("turns", [])]
        conditions = [condition for turn in turns for condition in turn.get("conditions", [])]
        askers = conditions + [{SimulatorSpec.key: turn["simulate"]} for turn in turns if "simulate" in turn]
        used = [digest for (kind, name), digest in self._agents if any(asker.get(kind) == name for asker in askers)]
        return fingerprint([_without(test, "id", "name", "tags", "turns"), turns, used])


def outdated(results: Sequence[Result], bot: Bot | None) -> list[Result]:
    """Those whose test, or whose bot or agents, have been edited since they ran."""
    tests = case_data(Case.objects.filter(pk__in=[result.case_id for result in results if result.case_id]))
    agents = published_agents(spec.agent for spec in conditions_with_needs(tests.values()) if spec.agent)
    substance = Substance({name: agent.spec for name, agent in agents.items()})
    return [
        result
        for result in results
        if result.case_id not in tests
        or (bot and bot.changed_at > result.run.replied_at)
        or result.fingerprint != substance.of(tests[result.case_id])
    ]
