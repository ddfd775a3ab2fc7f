"""The helper for Jinja2 instructions."""

import contextlib
import functools
import importlib
import itertools
import json
import traceback
from collections.abc import Iterator
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment, safe_range
from jinja2.utils import Cycler, Joiner, Namespace, missing

from .catalogue import MAX_RENDERED_CHARACTERS
from .worker import InputError, serve

_IMPORTED_ON_FIRST_USE = ("jinja2.debug", "pprint", "textwrap", "unicodedata", "encodings.unicode_escape")
_FUNCTIONS = {"range": safe_range, "dict": dict, "cycler": Cycler, "joiner": Joiner, "namespace": Namespace}


class _Unknown(jinja2.StrictUndefined):
    def __repr__(self) -> str:
        # Jinja2 would print an unknown name inside a list as "Undefined".
        self._fail_with_undefined_error()

    @property
    def _undefined_message(self) -> str:
        if self._undefined_hint is None and self._undefined_obj is missing:
            return f"the variable “{self._undefined_name}” does not exist"
        return super()._undefined_message


def _printable(value: Any) -> Any:
    """Python would print these with an address in memory, which means nothing to a judge."""
    if isinstance(value, jinja2.Undefined):
        return value
    if callable(value):
        raise TypeError(f"“{getattr(value, '__name__', 'this')}” is a function here, not a value")
    if isinstance(value, Iterator):
        raise TypeError('a filter gives several values; add | join(", ") after it')
    return value


def _to_json(value: Any, indent: int | None = None) -> str:
    """Jinja2's own escapes for HTML, and does not name an unknown variable."""
    return json.dumps(value, indent=indent, ensure_ascii=False, default=str)


_ENVIRONMENT = ImmutableSandboxedEnvironment(
    undefined=_Unknown, finalize=_printable, keep_trailing_newline=True, optimized=False, loader=jinja2.DictLoader({})
)
_ENVIRONMENT.globals.clear()
_ENVIRONMENT.filters["tojson"] = _to_json
# The same input must give the same prompt.
del _ENVIRONMENT.filters["random"]


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, InputError):
        raise
    except jinja2.TemplateSyntaxError as error:
        cause = str(error.message).rstrip(".")
        plainly = "The curly brackets here cannot be read, so correct them or take them out."
        raise InputError(f"{plainly} They are not valid Jinja2: {cause}.", error.lineno) from None
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
        raise InputError(
            f"The instructions could not be filled in: {_cause(error)}.", lines[-1] if lines else None
        ) from None


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return "they cannot include other files"
    if isinstance(error, RecursionError):
        return "they are nested too deeply"
    if isinstance(error, SecurityError):
        return f"they use something that is not allowed ({str(error).rstrip('.')})"
    return str(error).rstrip(".") or type(error).__name__


def _functions_called(tree: nodes.Template) -> set[str]:
    """`range(3)` is Jinja2's function, while `{{ range }}` is a variable like any other."""
    called = {call.node.name for call in tree.find_all(nodes.Call) if isinstance(call.node, nodes.Name)}
    return called & _FUNCTIONS.keys()


@functools.lru_cache(maxsize=64)
def _compiled(template: str) -> jinja2.Template:
    tree = _ENVIRONMENT.parse(template)
    return _ENVIRONMENT.from_string(tree, {name: _FUNCTIONS[name] for name in _functions_called(tree)})


def variables(template: str) -> list[str]:
    with _plain_errors():
        _compiled(template)
        tree = _ENVIRONMENT.parse(template)
        needed = meta.find_undeclared_variables(tree) - _functions_called(tree)
        tokens = [(kind, text) for _, kind, text in _ENVIRONMENT.lex(template) if kind != "whitespace"]
    used = (
        text
        for (_, before), (kind, text) in itertools.pairwise(tokens)
        if kind == "name" and text in needed and before not in (".", "|")
    )
    return list(dict.fromkeys(used))


def render(template: str, values: dict[str, Any]) -> str:
    pieces, length = [], 0
    with _plain_errors():
        for piece in _compiled(template).generate(values):
            pieces.append(piece)
            length += len(piece)
            if length > MAX_RENDERED_CHARACTERS:
                raise InputError(f"The instructions come to more than {MAX_RENDERED_CHARACTERS:,} characters.")
    return "".join(pieces)


def main() -> None:
    for name in _IMPORTED_ON_FIRST_USE:
        importlib.import_module(name)
    serve(variables=variables, render=render)
