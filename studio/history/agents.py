"""A state names its judges, scripts and simulated users as they were called then."""

from collections.abc import Iterator, Mapping
from typing import Any

from agents.models import Agent
from agents.spec import AGENT_KINDS, AgentName

State = dict[str, Any]
_KIND_UNDER = {kind: kind for kind in AGENT_KINDS} | {"simulate": "simulator"}


def _mentions(state: State) -> Iterator[tuple[dict[str, Any], str, AgentName]]:
    for turn in state["turns"]:
        for holder in (turn, *turn["conditions"]):
            for key in _KIND_UNDER.keys() & holder.keys():
                yield holder, key, (_KIND_UNDER[key], holder[key])


def agent_keys() -> dict[AgentName, int]:
    return {(kind, name): pk for kind, name, pk in Agent.objects.values_list("kind", "name", "pk")}


def agents_in(state: State, keys: Mapping[AgentName, int]) -> list[tuple[str, str, int]]:
    return sorted({(*name, keys[name]) for _, _, name in _mentions(state) if name in keys})


def rename_agents(state: State, then: list[Any], keys: Mapping[AgentName, int]) -> list[AgentName]:
    """Gives them today's names, in place. Returns those that have been deleted, which keep theirs."""
    today = {pk: name for (_, name), pk in keys.items()}
    names = {(kind, name): today.get(pk) for kind, name, pk in then}
    for holder, key, name in _mentions(state):
        holder[key] = names.get(name) or name[1]
    return [name for name, now in names.items() if now is None]
