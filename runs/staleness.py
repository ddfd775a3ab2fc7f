"""Whether a result still speaks of its test as that stands now."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.models import published_agents
from runs.models import Result
from runs.transcript import versions_in
from studio.bots.models import Bot
from studio.exchange.document import CaseDocument
from studio.exchange.loading import case_data, conditions_with_needs
from studio.lib.conversation import fingerprint
from studio.suites.models import Case


def _substance(test: Mapping[str, Any]) -> str:
    """Leaves out what no verdict depends on."""
    return fingerprint(CaseDocument.model_validate({**test, "name": "-", "tags": [], "id": None}).as_data())


def outdated(results: Sequence[Result], bot: Bot | None) -> list[Result]:
    """Those whose test, or whose bot or agents, have been edited since they ran."""
    tests = case_data(Case.objects.filter(pk__in=[result.case_id for result in results if result.case_id]))
    used = {pk: {spec.agent for spec in conditions_with_needs([test]) if spec.agent} for pk, test in tests.items()}
    agents = published_agents(set().union(*used.values()))
    versions = {name: agent.current.number for name, agent in agents.items() if agent.current}

    def is_outdated(result: Result) -> bool:
        if result.case_id not in tests or (bot and bot.changed_at > result.run.replied_at):
            return True
        test = tests[result.case_id]
        if fingerprint(test) != fingerprint(result.test) and _substance(test) != _substance(result.test):
            return True
        return any(versions_in(result.run.plan).get(name) != versions.get(name) for name in used[result.case_id])

    return list(filter(is_outdated, results))
