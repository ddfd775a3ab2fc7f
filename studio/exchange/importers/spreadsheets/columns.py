"""What each column of a spreadsheet holds."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from studio.lib.tables import Table, plain_name
from studio.lib.text import normalise

UNKNOWN, IGNORE = "", "ignore"
# For each use, its words on the page and the names that columns with it usually have.
_USES = {
    "test": (
        "Test name",
        "testname name testcase testcasename case scenario testscenario scenarioname conversation dialog "
        "dialogue title",
    ),
    "turn": ("Turn number", "step turnnumber stepnumber turnno stepno"),
    "user": (
        "The user’s message",
        "usersays usermessage usersmessage userinput userutterance message question input prompt query utterance "
        "customer customersays customermessage me",
    ),
    "tags": ("Tags", "tag labels category module feature"),
    "starting_slots": ("Slots set before turn 1", "initialslots slotsbefore"),
    "contains": ("Reply contains", "mustcontain shouldcontain includes botreplycontains responsecontains"),
    "not_contains": ("Reply does not contain", "doesnotcontain mustnotcontain shouldnotcontain notcontain excludes"),
    "exact": ("Reply is exactly", "exactreply exactmatch equals replyequals replyexact"),
    "regex": ("Reply matches a regex", "pattern matches replymatches replyregex"),
    "meaning": ("Reply means the same as", "sameas meansthesame"),
    "criterion": ("Reply meets a criterion", "criteria semantic rubric"),
    "ignore_case": ("Ignore case (yes or no)", "anycase"),
    "slot": ("Slots", "slotvalue slotvalues"),
    "tool": ("Tool is called", "tools toolcall toolcalls functioncall"),
    "not_tool": ("Tool is not called", "toolnotcalled forbiddentool forbiddentools"),
    "event": ("Event happens", "events intent"),
    "button": ("Button is offered", "buttons"),
    "max_seconds": ("Most seconds for the reply", "replytime maxreplytime"),
    "judge": ("Judge", "judges llmjudge"),
    "script": ("Script", "scripts customscript"),
    IGNORE: (
        "Not a check: leave it out",
        "note notes comment comments remark remarks description testdescription testcasedescription owner author "
        "tester testedby date status priority severity result passfail actual actualresult actualreply actualresponse "
        "actualbotresponse defect defectid bugid sno srno slno",
    ),
}
USES = {use: words for use, (words, _) in _USES.items()}
# These say what the bot should reply, and not how strictly.
_REPLY_NAMES = "reply response answer output bot assistant botreply botresponse botsays botanswer botsreply"
_ID_NAMES = ("id", "testid", "caseid", "testcaseid", "tcid", "scenarioid", "conversationid")
_USUAL = {
    **dict.fromkeys([*_REPLY_NAMES.split(), "expected", "expectedresult"], "exact"),
    **dict.fromkeys(_ID_NAMES, "test"),
    **{plain_name(name): use for use, (words, names) in _USES.items() for name in (use, words, *names.split())},
}
_ONE_SLOT = re.compile(r"(?:expected\s+)?slot\s*[:.]\s*(\S.*)", re.IGNORECASE | re.DOTALL)
_TOOL_NAME = re.compile(r"[a-z][\w.-]*(\(.*\))?", re.DOTALL)
ONLY_ONE = ("test", "turn", "user", "ignore_case")


@lru_cache(1000)
def usual_use(name: str) -> str:
    """“Contains 2” is as “Contains”, and “Expected tool” as “Tool”."""
    if found := _ONE_SLOT.fullmatch(name.strip()):
        return f"slot:{found[1]}"
    plain = plain_name(name).rstrip("0123456789")
    if plain in _USUAL:
        return _USUAL[plain]
    use = _USUAL.get(plain.removeprefix("expected"), UNKNOWN)
    return UNKNOWN if use in (*ONLY_ONE, IGNORE) else use


def is_use(use: str) -> bool:
    return use in (*USES, UNKNOWN) or (use.startswith("slot:") and bool(use[5:].strip()))


def _key(name: str) -> str:
    return " ".join(normalise(name, ignore_case=True).split())


class Column(NamedTuple):
    place: int
    name: str
    # What a choice calls it: its name, or its number if the name does not tell it apart.
    key: str
    use: str
    is_chosen: bool

    @property
    def label(self) -> str:
        return self.name or f"Column {self.place + 1}"

    @property
    def is_exact_by_guess(self) -> bool:
        plain = plain_name(self.name)
        return self.use == "exact" and not self.is_chosen and not any(word in plain for word in ("exact", "equals"))

    def is_called(self, key: str) -> bool:
        return _key(key) in (f"#{self.place + 1}", _key(self.name))


def _guess(name: str, cells: Iterable[str]) -> str:
    """An expected action is a tool if it is written as one. It is as often a sentence about the reply."""
    if plain_name(name) in ("expectedaction", "expectedactions") and all(map(_TOOL_NAME.fullmatch, cells)):
        return "tool"
    return usual_use(name)


def columns_of(table: Table, chosen: Mapping[str, str]) -> list[Column]:
    names = table.header.cells
    wanted, times = {_key(name): use for name, use in chosen.items()}, Counter(map(_key, names))
    columns = []
    for place, name in enumerate(names):
        number = f"#{place + 1}"
        use = wanted.get(number, wanted.get(_key(name)))
        key = name if name and times[_key(name)] == 1 else number
        cells = (cell for row in table.rows if (cell := row.cell(place).strip()))
        columns.append(Column(place, name, key, _guess(name, cells) if use is None else use, use is not None))
    # A guess gives way to a choice, and a test's number to its name.
    for use in ONLY_ONE:
        rivals = [column for column in columns if column.use == use]
        ranks = [(column.is_chosen, plain_name(column.name) not in _ID_NAMES) for column in rivals]
        for column, rank in zip(rivals, ranks, strict=True):
            if rank < max(ranks) and not column.is_chosen:
                columns[column.place] = column._replace(use=UNKNOWN if rank[1] else IGNORE)
    return columns
