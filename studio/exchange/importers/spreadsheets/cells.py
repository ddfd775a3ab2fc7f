"""The conditions that one cell stands for. What cannot be understood raises ValueError."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from studio.exchange.importers.replies import reply_check
from studio.lib.text import parse_json, read_cell, shorten

_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0", "")
_QUOTED = r'"(?:[^"\\\n]|\\.)*"(?=[ \t]*(?:[,;\n]|$))'
# A comma or semicolon divides only where another name and = follow, so "Paris, France" stays whole.
_UNQUOTED = r".*?(?=[,;][ \t]*[\w.-]+[ \t]*=|\n|$)"
_PAIR = re.compile(rf"\s*([^=\n,;]+)(?:=[ \t]*({_QUOTED}|{_UNQUOTED}))?")
_CALL = re.compile(r"([^\s(){}=,;:]+)\s*(?:\((.*)\)|(\{.*\}))", re.DOTALL)
_SECONDS = re.compile(r"(\d*\.?\d+(?:e[+-]?\d{1,3})?|\d+,\d{1,2})\s*(?:s|secs?|seconds?)?", re.IGNORECASE)


def is_yes(cell: str) -> bool:
    if cell.strip().lower() not in _YES + _NO:
        raise ValueError(f"“{shorten(cell, 40)}” must be yes or no.")
    return cell.strip().lower() in _YES


def names(cell: str, dividers: str = "\n,;") -> list[str]:
    return [name.strip() for name in re.split(f"[{dividers}]", cell) if name.strip()]


def _spelt_as_json(text: str) -> str:
    """A spreadsheet turns true into TRUE."""
    return text.lower() if text in ("TRUE", "FALSE") else text


def _expected(text: str) -> Any:
    """Text, which also matches the number or boolean that it spells, unless it is in quotes or brackets."""
    return read_cell(text) if text.startswith(('"', "[", "{")) or text == "null" else _spelt_as_json(text)


def pairs(cell: str) -> list[tuple[str, str | None]]:
    """Each `name=value`, or name by itself."""
    found, at = [], 0
    while match := _PAIR.match(cell, at):
        name, value = match[1].strip(), match[2] and match[2].strip()
        if value == "" or (value is None and re.search(r"[\s:{}]", name)):
            raise ValueError(f"Write “{shorten(match[0], 40)}” as name=value.")
        found += [(name, value)] if name else []
        at = match.end()
        while cell[at : at + 1] in tuple(" \t\n,;"):
            at += 1
    if cell[at:].strip() or not found:
        raise ValueError(f"Write “{shorten(cell, 40)}” as name=value, with one on each line.")
    return found


def _valued(cell: str) -> Iterator[tuple[str, str]]:
    for name, value in pairs(cell):
        if value is None:
            raise ValueError(f"Write “{shorten(name, 40)}” as name=value.")
        yield name, value


def starting_slots(cell: str) -> dict[str, Any]:
    return {name: read_cell(_spelt_as_json(value)) for name, value in _valued(cell)}


def _calls(cell: str) -> Iterator[dict[str, Any]]:
    for line in names(cell, "\n"):
        if not re.search(r"[(){}=]", line):
            yield from ({"tool": name} for name in names(line))
            continue
        call = _CALL.fullmatch(line)
        wrong = ValueError(f"Write “{shorten(line, 60)}” as name(argument=value), with one call on each line.")
        if not call or re.search(r"\)\s*[,;]?\s*[\w.-]+\(", line):
            raise wrong
        inside = (call[2] or call[3] or "").strip()
        try:
            arguments = parse_json(inside) if inside.startswith("{") else {}
        except ValueError:
            raise wrong from None
        if inside and not inside.startswith("{"):
            arguments = {name: _expected(value) for name, value in _valued(inside)}
        yield {"tool": call[1], "arguments": arguments}


def _seconds(cell: str) -> float:
    if not (found := _SECONDS.fullmatch(unicodedata.normalize("NFKC", cell).strip())):
        raise ValueError(f"“{shorten(cell, 40)}” must be a number of seconds, such as 2.5.")
    return float(found[1].replace(",", "."))


def conditions(use: str, cell: str, *, ignore_case: bool) -> list[dict[str, Any]]:
    case = {"ignore_case": ignore_case}
    match use.partition(":")[::2]:
        case ("contains" | "regex", _):
            return [{use: cell, **case}]
        case ("not_contains", _):
            return [{"contains": cell, "negate": True, **case}]
        case ("exact", _):
            return [reply_check(cell, "exact") | case]
        case ("meaning", _):
            return [reply_check(cell, "meaning")]
        case ("criterion", _):
            return [{"semantic": cell}]
        case ("slot", ""):
            return [{"slot": name} | ({"value": _expected(value)} if value else {}) for name, value in pairs(cell)]
        case ("slot", name):
            return [{"slot": name.strip(), "value": _expected(cell.strip())}]
        case ("tool" | "not_tool", _):
            return [call | {"negate": use == "not_tool"} for call in _calls(cell)]
        case ("event", _):
            return [{"event": name} for name in names(cell)]
        case ("button", _):
            return [{"button": title, **case} for title in names(cell, "\n|")]
        case ("judge" | "script", _):
            return [{use: name} for name in names(cell, "\n")]
        case ("max_seconds", _):
            return [{"max_seconds": _seconds(cell)}]
    return []
