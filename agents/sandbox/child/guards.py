"""Which attributes a script may touch: all but those that lead into the interpreter."""

import re
import string
from typing import Any

from RestrictedPython.transformer import INSPECT_ATTRIBUTES

from .channel import stop

SCRIPT_MODULE = "__main__"
_OPERATORS = ("lt", "le", "eq", "ne", "gt", "ge", "add", "radd", "sub", "mul", "truediv", "neg", "abs", "and", "or")
_METHODS = ("init", "repr", "str", "hash", "bool", "int", "float", "len", "iter", "next", "call", "enter", "exit")
_ITEMS = ("contains", "getitem", "setitem", "delitem", "missing")
_HARMLESS = {f"__{name}__" for name in (*_OPERATORS, *_METHODS, *_ITEMS, "name", "doc", "members", "post_init")}
_NAMED_TUPLE = {"_asdict", "_fields", "_make", "_replace"}
_FORMATTING = {"format", "format_map"}
_MODEL_CALLS = {"complete", "complete_json"}


def refusal(name: str) -> str:
    return f"Scripts cannot use “{name}”."


def is_internal(name: str) -> bool:
    return len(name) > 4 and name.startswith("__") and name.endswith("__") and name not in _HARMLESS


def is_forbidden_attribute(name: str) -> bool:
    return name in INSPECT_ATTRIBUTES or (is_internal(name) and name not in ("__class__", "__dict__"))


def needs_guard(name: str) -> bool:
    """Whether it depends on the object, and so can only be decided while the script runs."""
    private = name.startswith("_") and name not in _HARMLESS and name not in _NAMED_TUPLE
    return private or name in _FORMATTING or name in _MODEL_CALLS


def guard(owner: Any, name: str) -> Any:
    """Gives `owner` back if the script may touch `owner.name`, and otherwise ends the script."""
    if type(name) is not str:
        raise TypeError("an attribute's name must be text")
    if is_forbidden_attribute(name) or (needs_guard(name) and not _allows(owner, name)):
        stop(refusal(name))
    return owner


def _allows(owner: Any, name: str) -> bool:
    if name in _MODEL_CALLS:
        if owner is None:
            stop("The script uses llm_api, but it has no provider.")
        return True
    if isinstance(owner, super):
        owner = owner.__self__  # type: ignore[attr-defined]
    is_class = isinstance(owner, type)
    if name in _FORMATTING:
        return _is_plain_format(owner) if isinstance(owner, str) else not (is_class and issubclass(owner, str))
    if name == "__class__":
        return not is_class
    classes = (owner if is_class else type(owner)).__mro__
    if classes[0].__module__ != SCRIPT_MODULE:
        return False
    if name == "__dict__":
        return not is_class and all(base.__module__ == SCRIPT_MODULE for base in classes[:-1])
    # A class also has the attributes of its metaclass.
    return not any(name in vars(base) for base in classes + type(owner).__mro__ if base.__module__ != SCRIPT_MODULE)


def _is_plain_format(template: str) -> bool:
    """A field such as {0.name} reads attributes too."""
    for _, field, inner, _ in string.Formatter().parse(template):
        names = re.findall(r"\.([^.\[]+)", field or "")
        if any(name.startswith("_") or name in INSPECT_ATTRIBUTES for name in names):
            return False
        if inner and not _is_plain_format(inner):
            return False
    return True


def guarded_getattr(owner: Any, name: str, *default: Any) -> Any:
    return getattr(guard(owner, name), name, *default)


def guarded_hasattr(owner: Any, name: str) -> bool:
    return hasattr(guard(owner, name), name)


def guarded_setattr(owner: Any, name: str, value: Any) -> None:
    setattr(guard(owner, name), name, value)


def guarded_type(value: Any) -> Any:
    """The real `type` also builds classes from text, out of the policy's sight."""
    return guarded_type if isinstance(value, type) else type(value)
