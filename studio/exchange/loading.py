"""From the database to the suite document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from agents.models import Provider, published_agents
from agents.spec import AgentName, AgentSpec, Asker
from conditions.kinds import KINDS
from conditions.models import Condition, condition_data
from studio.exchange.document import AGENT_LISTS, SuiteDocument, needs
from studio.suites.models import Case, Suite, Tag, Turn, turn_data
from studio.suites.spec import TurnSettings


def case_data(cases: QuerySet[Case]) -> dict[int, dict[str, Any]]:
    """Tests as a suite file holds them, by primary key, in four queries whatever their number."""
    conditions = defaultdict(list)
    rows = Condition.objects.filter(turn__case__in=cases)
    for turn, uid, kind, agent, settings in rows.values_list("turn", "uid", "kind", "agent__name", "settings"):
        conditions[turn].append(condition_data(uid, kind, agent, settings))
    turns = defaultdict(list)
    for pk, case, uid, user, simulator, settings in Turn.objects.filter(case__in=cases).values_list(
        "pk", "case", "uid", "user", "simulator__name", "settings"
    ):
        turns[case].append({**turn_data(uid, user, simulator, settings), "conditions": conditions[pk]})
    tags = defaultdict(list)
    for case, name in Tag.objects.filter(case__in=cases).values_list("case", "name"):
        tags[case].append(name)
    return {
        pk: {"id": uid, "name": name, "tags": tags[pk], **settings, "turns": turns[pk]}
        for pk, uid, name, settings in cases.values_list("pk", "uid", "name", "settings")
    }


def data_of(case: Case) -> dict[str, Any]:
    return case_data(Case.objects.filter(pk=case.pk))[case.pk]


def askers_in(tests: Iterable[Mapping[str, Any]]) -> list[Asker]:
    """The conditions and turns of stored tests that use an agent or a model."""
    kinds = [kind for kind in KINDS.values() if not kind.plain]
    askers: list[Asker] = []
    for turn in (turn for test in tests for turn in test["turns"]):
        askers += (kind.model_validate(data) for data in turn["conditions"] for kind in kinds if kind.key in data)
        if "simulate" in turn:
            askers.append(TurnSettings(**{key: value for key, value in turn.items() if key != "conditions"}))
    return askers


def saved_needs(
    conditions: Sequence[Asker],
) -> tuple[dict[AgentName, AgentSpec], dict[AgentName, tuple[int, int]], list[Provider]]:
    """The agents that these conditions use, their keys and versions, and the providers asked, the default first."""
    saved = published_agents(condition.agent for condition in conditions if condition.agent)
    agents, asked = needs(conditions, {name: agent.spec for name, agent in saved.items()})
    versions = {name: (agent.pk, agent.number) for name, agent in saved.items()}
    providers = [p for p in Provider.objects.all() if p.name in asked or (p.is_default and None in asked)]
    return agents, versions, providers


def suite_document(suite: Suite) -> SuiteDocument:
    tests = list(case_data(suite.cases.all()).values())
    agents, _, providers = saved_needs(askers_in(tests))
    in_order = [agents[name] for name in sorted(agents)]
    return SuiteDocument.model_validate(
        {
            "id": suite.uid,
            "suite": suite.name,
            "bot": suite.bot.spec if suite.bot else None,
            "providers": [provider.spec for provider in providers],
            **{field: [agent for agent in in_order if agent.key == kind] for field, kind in AGENT_LISTS.items()},
            "tests": tests,
        }
    )


def export_suite(suite: Suite) -> str:
    from studio.exchange.yaml_writing import write_yaml

    return write_yaml(suite_document(suite).as_data())


def find_suite(name: str) -> Suite:
    """By id or name. Raises LookupError with a message."""
    found = list(Suite.objects.filter(uid=name)) or list(Suite.objects.filter(name=name))
    if len(found) > 1:
        raise LookupError(f"Several suites are called “{name}”. Give one's id: {', '.join(s.uid for s in found)}.")
    if not found:
        names = ", ".join(Suite.objects.values_list("name", flat=True)[:20]) or "none"
        raise LookupError(f"There is no suite called “{name}”. Saved suites: {names}.")
    return found[0]
