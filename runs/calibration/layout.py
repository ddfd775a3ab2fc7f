"""What each column and each label of a table means, and the examples that follow from that."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.forms import ValidationError

from agents.variables import Row
from studio.exchange.bundle import File
from studio.exchange.tables import table_in
from studio.lib.conversation import FINE_PRINT, Reply, fingerprint
from studio.lib.tables import Line, Table, TableError, plain_name
from studio.lib.text import count, normalise, shorten

MOST_BYTES = 5_000_000
MOST_LABELS = 20
USES = {
    "user": "The user’s message",
    "reply": "The bot’s reply",
    "label": "The label",
    "reason": "The reason for the label",
    "retrieved": "Text that the bot retrieved",
}
PASS, FAIL, SKIP = "pass", "fail", "skip"
MEANINGS = {PASS: "Should pass", FAIL: "Should fail", SKIP: "Leave these rows out"}
# Numbers are not among these: 1 may be the best of five marks or the worst.
_USUAL_MEANINGS = {
    **dict.fromkeys(("pass", "passed", "yes", "y", "true"), PASS),
    **dict.fromkeys(("fail", "failed", "no", "n", "false"), FAIL),
    "": SKIP,
}
_VARIABLE = "variable:"
# What a column is usually called, by what it holds.
_USUAL_NAMES = {
    "user": "user message question input prompt query utterance usermessage usersays usersmessage",
    "reply": "reply response answer output bot assistant botreply botresponse botsreply",
    "label": "label verdict passed pass result grade rating rightanswer humanlabel",
    "reason": "reason comment comments note notes explanation rationale",
    "retrieved": "knowledge context contexts retrieved retrievedtext evidence passage document documents",
}
_USUAL = {name: use for use, names in _USUAL_NAMES.items() for name in names.split()}


def usual_use(name: str) -> str:
    return _USUAL.get(plain_name(name), "label" if plain_name(name).endswith("label") else "")


def table_of_examples(file: File, header_line: int | None = None) -> tuple[Table, str]:
    """With a note on how it was read. Raises TableError and FileError."""
    if len(file.content) > MOST_BYTES:
        raise TableError(f"The file is larger than {MOST_BYTES // 1_000_000} MB, which is the limit.")
    return table_in(file, known=usual_use, header_line=header_line)


class Example(NamedTuple):
    line: int
    conversation: list[dict[str, Any]]
    variables: dict[str, Any]
    right_answer: bool
    reason: str

    @property
    def digest(self) -> str:
        return digest_of(self.conversation, self.variables)


def digest_of(conversation: list[dict[str, Any]], variables: Mapping[str, Any]) -> str:
    """The same for two cases that differ only in how long the bot took."""
    said = []
    for turn in conversation:
        parts = vars(Reply(**turn["reply"] | {"seconds": 0}))
        said.append([turn["user"], {name: part for name, part in parts.items() if name not in FINE_PRINT}])
        said[-1] += ["continues"] if turn.get("continues") else []
    return fingerprint([said, variables])


class Label(NamedTuple):
    key: str
    text: str
    rows: int
    line: int
    meaning: str


def _key(label: str) -> str:
    return " ".join(normalise(label, ignore_case=True).split())


@dataclass
class Layout:
    table: Table
    # The type of each of the agent's variables.
    variables: Mapping[str, str]
    # For each column, one of `choices`. They are guessed from the columns' names if none are given.
    uses: list[str] = field(default_factory=list)
    meanings: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = self.table.header.cells
        if len(self.uses) != len(names) or not set(self.uses) <= self.choices.keys():
            own = {plain_name(name): _VARIABLE + name for name in self.variables}
            self.uses = [own.get(plain_name(name)) or usual_use(name) for name in names]

    @property
    def choices(self) -> dict[str, str]:
        return {"": "Not used", **USES, **{_VARIABLE + name: f"The variable {name}" for name in self.variables}}

    def _columns(self, use: str) -> list[int]:
        return [column for column, chosen in enumerate(self.uses) if chosen == use]

    def _cells(self, row: Line, use: str) -> list[str]:
        return [row.cell(column) for column in self._columns(use)]

    def _cell(self, row: Line, use: str) -> str:
        return "".join(self._cells(row, use))

    @cached_property
    def _all_labels(self) -> list[Label]:
        first: dict[str, tuple[str, int]] = {}
        rows: Counter[str] = Counter()
        for row in self.table.rows if len(self._columns("label")) == 1 else ():
            text = self._cell(row, "label").strip()
            first.setdefault(_key(text), (text, row.number))
            rows[_key(text)] += 1
        meanings = _USUAL_MEANINGS | dict(self.meanings)
        return [Label(key, text, rows[key], line, meanings.get(key, "")) for key, (text, line) in first.items()]

    @property
    def labels(self) -> list[Label]:
        return self._all_labels if len(self._all_labels) <= MOST_LABELS else []

    def _check_columns(self) -> None:
        header = self.table.header
        for use in dict.fromkeys(["reply", "label", *self.uses]):
            names = [f"“{shorten(header.cell(column), 40)}”" for column in self._columns(use)]
            what = self.choices[use][0].lower() + self.choices[use][1:]
            if not names:
                raise TableError(f"Choose the column that holds {what}.")
            if len(names) > 1 and use not in ("", "retrieved"):
                raise TableError(f"Line {header.number}: Only one of {' and '.join(names)} can be {what}. Choose one.")

    def _check_labels(self) -> None:
        name = self._cell(self.table.header, "label")
        if not self.labels:
            raise TableError(
                f"“{shorten(name, 40)}” holds {len(self._all_labels):,} different values, and a column of labels may "
                f"hold {MOST_LABELS}. Choose the column that says whether a reply should pass."
            )
        if name and _key(name) in {label.key for label in self.labels} and not usual_use(name):
            raise TableError(
                f"Line {self.table.header.number} looks like an example, since “{shorten(name, 40)}” is a label. "
                "Put a line of column names above it."
            )
        for label in self.labels:
            if label.meaning not in MEANINGS:
                raise TableError(f"Line {label.line}: Choose what the label “{shorten(label.text, 40)}” means.")

    def _variables(self, row: Line) -> dict[str, Any]:
        """An empty cell leaves the variable at the agent's own value."""
        values = {}
        for name, kind in self.variables.items():
            if not (text := self._cell(row, _VARIABLE + name)).strip():
                continue
            if kind == "boolean":
                text = {PASS: "true", FAIL: "false"}.get(_USUAL_MEANINGS.get(_key(text), ""), "")
                if not text:
                    raise TableError(f"Line {row.number}: {name}: It must be yes or no.")
            try:
                values[name] = Row(name, kind, text).read()
            except ValidationError as error:
                raise TableError(f"Line {row.number}: {error.messages[0]}") from None
        return values

    def _example(self, row: Line, right_answer: bool) -> Example:
        text = self._cell(row, "reply")
        reply = Reply([text] if text else [])
        if retrieved := self._cells(row, "retrieved"):
            reply.events = [{"type": "retrieval", "chunks": [chunk for chunk in retrieved if chunk.strip()]}]
        conversation = [{"user": self._cell(row, "user"), "reply": vars(reply)}]
        return Example(row.number, conversation, self._variables(row), right_answer, self._cell(row, "reason"))

    def examples(self) -> list[Example]:
        """One for each row that is not left out. Raises TableError for the first thing that is unclear."""
        self._check_columns()
        needed = max(self._columns("reply") + self._columns("label"))
        for row in self.table.rows:
            if len(row.cells) <= needed:
                raise TableError(
                    f"Line {row.number}: It ends after {count(len(row.cells), 'cell')}, before the column "
                    f"“{shorten(self.table.header.cell(needed), 40)}”. Complete it or delete it. "
                    "A cell with a line break needs quotation marks round it."
                )
        self._check_labels()
        meanings = {label.key: label.meaning for label in self.labels}
        rows = ((row, meanings[_key(self._cell(row, "label"))]) for row in self.table.rows)
        examples = [self._example(row, meaning == PASS) for row, meaning in rows if meaning != SKIP]
        if not examples:
            raise TableError("Every row is left out. Choose which labels should pass and which should fail.")
        seen: dict[str, Example] = {}
        for example in examples:
            if (first := seen.setdefault(example.digest, example)).right_answer != example.right_answer:
                raise TableError(
                    f"Lines {first.line} and {example.line} are the same example with opposite labels. "
                    "Correct one, or also use the column in which they differ."
                )
        return examples
