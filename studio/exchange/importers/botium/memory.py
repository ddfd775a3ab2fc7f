"""Scripting memory: tables of values, and `$name` in a script."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.exchange.bundle import File
from studio.exchange.importers.botium.keywords import FUNCTIONS
from studio.exchange.importers.botium.script import Keyword
from studio.exchange.source import Spot

VARIABLE = re.compile(r"\$[A-Za-z]\w+", re.ASCII)
_CALL = re.compile(r"\(.{1,500}?(?<!\\)\)")
_TABLE_FORM = (
    "Each data set needs a name, and variables that start with $. "
    "A table has a header such as “|$item|$price” on its first line, and then rows such as “Tea|tea|5”."
)
_CAPTURES = {"word": r"\w+", "joker": r"[\s\S]+"}


class DataSet(NamedTuple):
    at: Spot
    name: str
    values: dict[str, str]


class Gap(NamedTuple):
    """Text that is only known as the test runs."""

    name: str
    pattern: str = ".+"
    # Botium takes any text here too.
    is_capture: bool = False


Pieces = list[str | Gap]


def _data_sets(file: File, columns: str) -> Iterator[DataSet]:
    lines = [(file.at(n), line) for n, line in enumerate(file.text.split("\n"), 1) if line.strip("| \t")]
    table = [(at, [cell.strip() for cell in line.split("|")]) for at, line in lines]
    if len(table) < 2:
        raise file.at(1).error("A scripting memory table needs a header and at least one row.")
    (top, (_, *heads)), *rows = table
    while heads and not heads[-1]:
        heads.pop()
    if columns == "testcasenames" or (not columns and rows[0][1][0].startswith("$")):
        for index, name in enumerate(heads, 1):
            yield DataSet(top, name, {cells[0]: "".join(cells[index : index + 1]) for _, cells in rows})
    else:
        for at, (name, *cells) in rows:
            yield DataSet(at, name, dict.fromkeys(heads, "") | dict(zip(heads, cells, strict=False)))


def read_tables(files: Iterable[File], columns: str) -> dict[frozenset[str], list[DataSet]]:
    """The data sets of each group of variables."""
    groups: dict[frozenset[str], dict[str, DataSet]] = {}
    owners: dict[str, frozenset[str]] = {}
    for file in files:
        for data in _data_sets(file, columns):
            names = frozenset(data.values)
            if not data.name or not names or not all(name.startswith("$") and name[1:] for name in names):
                raise data.at.error(_TABLE_FORM)
            if names not in groups:
                for name in sorted(names):
                    if owners.setdefault(name, names) != names:
                        raise file.at(1).error(f"{name} is also in another table, which has other variables beside it.")
            if groups.setdefault(names, {}).setdefault(data.name, data) is not data:
                raise data.at.error(f"There are two data sets called “{data.name}” for these variables.")
    return {names: list(sets.values()) for names, sets in groups.items()}


class Memory:
    """What one test remembers, step by step."""

    def __init__(self, values: dict[str, str], *, is_on: bool, capture_mode: str = "") -> None:
        # None stands for a value that was taken from a reply.
        self._values: dict[str, str | None] = {name: value for name, value in values.items() if value}
        self._is_on = is_on
        self._capture = _CAPTURES.get(capture_mode, r"\S+")

    def pieces(self, text: str, *, captures: bool = False) -> Pieces:
        pieces: Pieces = []
        done = 0
        for dollar in re.finditer(r"\$", text) if self._is_on else ():
            if dollar.start() >= done and (found := self._piece_at(text, dollar.start(), captures)):
                pieces += [text[done : dollar.start()], found[0]]
                done = found[1]
        return [*pieces, text[done:]]

    def _piece_at(self, text: str, start: int, captures: bool) -> tuple[str | Gap, int] | None:
        word = found[0] if (found := VARIABLE.match(text, start)) else ""
        name = max((name for name in self._values if text.startswith(name, start)), key=len, default="")
        if len(word) > len(name):
            end = start + len(word)
            if word in FUNCTIONS:
                return Gap(word), call.end() if (call := _CALL.match(text, end)) else end
            if captures:
                return Gap(word, self._capture, is_capture=True), end
        if not name:
            return None
        return Gap(name) if (value := self._values[name]) is None else value, start + len(name)

    def remember(self, gaps: Iterable[Gap]) -> None:
        self._values |= {gap.name: None for gap in gaps if gap.is_capture}

    def obey(self, hook: Keyword) -> None:
        wanted = 1 if hook.name.startswith("CLEAR") else 2
        if len(hook.arguments) != wanted:
            raise hook.at.error(f"{hook.name} takes {'a name' if wanted == 1 else 'a name, a | and a value'}.")
        name = f"${hook.arguments[0]}"
        if wanted == 1:
            self._values.pop(name, None)
        else:
            self._values[name] = known(self.pieces(hook.arguments[1])) if hook.name.startswith("SET") else None


def gaps_in(pieces: Pieces) -> list[Gap]:
    return [piece for piece in pieces if isinstance(piece, Gap)]


def known(pieces: Pieces) -> str | None:
    """The text, unless it has a gap."""
    return None if gaps_in(pieces) else "".join(map(str, pieces))
