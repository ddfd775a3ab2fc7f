"""Agents to copy. Each kind's file holds them as a suite file would, with a summary each."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from agents.spec import AGENT_KINDS, AgentSpec


class Starter(NamedTuple):
    summary: str
    spec: AgentSpec


@cache
def starters(kind: str) -> dict[str, Starter]:
    entries = yaml.safe_load(Path(__file__).with_name(f"{kind}.yaml").read_text(encoding="utf-8"))
    return {entry["name"]: Starter(entry.pop("summary"), AGENT_KINDS[kind].model_validate(entry)) for entry in entries}
