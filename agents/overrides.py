"""The variables that one condition or turn sets for its agent."""

from collections.abc import Collection, Mapping
from typing import Any

from agents.spec import AgentSpec
from studio.lib.spec import FieldError
from studio.lib.text import read_cell, shorten

# As text, "no" would count as yes, and a list's one item would be read letter by letter.
_NEVER_TEXT = {bool: "true or false", list: "a list, such as [a, b]"}
_SPELT_AS = {bool: (bool,), int: (int, float), float: (int, float), list: (list,)}


def _as_declared(value: Any, default: Any) -> Any:
    """Text that spells a value of the variable's type stands for that value, since a spreadsheet has only text."""
    if isinstance(value, str) and type(default) in _SPELT_AS:
        read = read_cell(value)
        if type(read) in _SPELT_AS[type(default)]:
            return read
    return value


def overridden(agent: AgentSpec, variables: Mapping[str, Any], **settings: Any) -> Any:
    own = {name: _as_declared(value, agent.variables.get(name)) for name, value in variables.items()}
    return agent.model_copy(update={"variables": agent.variables | own, **settings})


def fits(value: Any, default: Any) -> bool:
    """Whether a test's own value can stand for a variable with this default."""
    return type(_as_declared(value, default)) in _SPELT_AS.get(type(default), (type(value),))


def refuse_bad_overrides(agent: AgentSpec, variables: Mapping[str, Any], also_known: Collection[str] = ()) -> None:
    declared = agent.variables
    for name, value in variables.items():
        if name not in declared and name not in also_known:
            has = f"Its variables are: {', '.join(declared)}." if declared else "It has none."
            raise FieldError("variables", f"{agent.name} has no variable “{name}”. {has}")
        wanted = _NEVER_TEXT.get(type(declared.get(name)))
        given = _as_declared(value, declared.get(name))
        if wanted and isinstance(given, str):
            raise FieldError("variables", f"The variable “{name}” takes {wanted}, not “{shorten(given, 60)}”.")
