"""A kind of agent is a spec, a form listed here, a folder in templates/agents and a file in agents/starters."""

from typing import Any

from django.http import Http404

from agents.editing.form import AgentForm
from agents.editing.judge import JudgeForm
from agents.editing.script import ScriptForm
from agents.editing.simulator import SimulatorForm

FORMS: dict[str, type[AgentForm[Any]]] = {"judge": JudgeForm, "script": ScriptForm, "simulator": SimulatorForm}


def form_class(kind: str) -> type[AgentForm[Any]]:
    if kind not in FORMS:
        raise Http404
    return FORMS[kind]
