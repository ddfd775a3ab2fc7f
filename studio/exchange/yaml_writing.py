"""Plain data as YAML, with a line for each setting so that it diffs well.

PyYAML's own emitter is ten times slower, and its C one writes emoji as escapes.
"""

import json
import math
import re
from functools import lru_cache
from typing import Any

# Text that no reader of YAML 1.1 or 1.2 could take for markup, or for a value of another type.
_MARKUP = re.compile(r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|: | #|[\s:]$|^\.\.\.""")
_VALUE = re.compile(
    r"|y|n|yes|no|on|off|true|false|null|~|<<|=|[+.]*(inf|nan)|[+.]*[\d_][\d_:.]*(e[+-]?\d+)?|\+?0[xob][\da-f_]+|\d{4}-\d.*",
    re.IGNORECASE,
)
_LONGEST_KEY = 1000


def _escaped(character: str) -> str:
    return character if character.isprintable() else character.encode("unicode_escape").decode()


@lru_cache(4096)
def _line(text: str) -> str:
    if text.isprintable() and not (_MARKUP.search(text) or _VALUE.fullmatch(text)):
        return text
    if text.isprintable() and ('"' in text or "\\" in text):
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text.replace("\\", "\\\\").replace('"', '\\"'))) + '"'


def _scalar(value: Any, indent: str) -> str:
    if isinstance(value, float) and math.isfinite(value) and "." not in repr(value):
        # YAML 1.1 reads 1e+20 as text.
        return repr(value).replace("e", ".0e")
    if not isinstance(value, str):
        return json.dumps(value)
    if "\n" not in value or value[0].isspace() or not value.replace("\n", "").isprintable() or " \n" in f"{value}\n":
        return _line(value)
    ending = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
    return "\n".join([f"|{ending}", *(line and indent + line for line in value.removesuffix("\n").split("\n"))])


def _write(value: Any, opening: str, indent: str, lines: list[str]) -> None:
    """`opening` starts the first line, and is as long as `indent`."""
    if not (value and isinstance(value, dict | list)):
        lines.append(opening + _scalar(value, indent or "  "))
    elif isinstance(value, list):
        for item in value:
            _write(item, f"{opening}- ", f"{indent}  ", lines)
            opening = indent
    else:
        inner = f"{indent}  "
        for key, item in value.items():
            name = _line(key)
            if len(name) > _LONGEST_KEY:
                name = f"? {name}\n{indent}"
            if item and isinstance(item, dict | list):
                lines.append(f"{opening}{name}:")
                _write(item, inner, inner, lines)
            else:
                lines.append(f"{opening}{name}: {_scalar(item, inner)}")
            opening = indent


def write_yaml(data: Any) -> str:
    lines: list[str] = []
    _write(data, "", "", lines)
    return "\n".join(lines) + "\n"
