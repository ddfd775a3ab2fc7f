"""Reads a convo or a partial convo into steps."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from studio.exchange.bundle import File
from studio.exchange.importers.botium.config import Config
from studio.exchange.importers.botium.keywords import ASSERTERS, HOOKS, INPUTS
from studio.exchange.source import Spot
from studio.lib.text import read_cell, shorten

_SECTION = re.compile(r"#(me|bot|begin|end|include)(?: (.*))?", re.DOTALL)
_NEARLY_A_SECTION = re.compile(r"\s*#\s*(me|bot|begin|end|include)\s*", re.IGNORECASE)
_BAR = re.compile(r"(?<!\\)\|")


class Keyword(NamedTuple):
    at: Spot
    name: str
    arguments: list[str]
    negate: bool = False
    optional: bool = False


@dataclass
class Step:
    at: Spot
    sender: str
    text_at: Spot
    # What follows the sender on its line.
    channel: str = ""
    # None is not the same as an empty message.
    text: str | None = None
    negate: bool = False
    optional: bool = False
    asserters: list[Keyword] = field(default_factory=list)
    hooks: list[Keyword] = field(default_factory=list)
    inputs: list[Keyword] = field(default_factory=list)
    includes: list[tuple[Spot, str]] = field(default_factory=list)
    doubts: list[tuple[Spot, str]] = field(default_factory=list)

    @property
    def keywords(self) -> list[Keyword]:
        return [*self.asserters, *self.hooks, *self.inputs]

    @property
    def only_includes(self) -> bool:
        return self.sender == "include" or bool(self.includes and not (self.text or self.keywords))

    @property
    def is_json(self) -> bool:
        if not (self.text or "").lstrip().startswith(("{", "[")):
            return False
        value = read_cell(self.text or "")
        last = value[-1] if isinstance(value, list) and value else value
        return isinstance(last, dict) and bool(last)

    def hook(self, name: str) -> Keyword | None:
        return next((hook for hook in self.hooks if hook.name == name), None)


class Convo(NamedTuple):
    at: Spot
    name: str
    steps: list[Step]


def unmarked(line: str) -> tuple[str, bool, bool]:
    """The line without its marks, whether it is negated, and whether it is optional. A doubled mark is text."""
    marks = []
    for mark in "?!":
        marks.append(line.startswith(mark) and not line.startswith(mark * 2))
        line = line.removeprefix(mark)
    return line, marks[1], marks[0]


def read_convo(file: File, config: Config) -> Convo:
    header: list[tuple[Spot, str]] = []
    sections: list[tuple[Step, list[tuple[Spot, str]]]] = []
    doubts = []
    for number, line in enumerate(file.text.split("\n"), 1):
        if found := _SECTION.fullmatch(line):
            sections.append((Step(file.at(number), found[1], file.at(number), (found[2] or "").strip()), []))
            continue
        (sections[-1][1] if sections else header).append((file.at(number), line))
        if found := _NEARLY_A_SECTION.fullmatch(line):
            reason = f"This is read as text, as in Botium. To start a section, write exactly #{found[1].lower()}."
            doubts.append((file.at(number), reason))
    steps = [_filled(step, lines, config) for step, lines in sections]
    if steps:
        steps[0].doubts += doubts
    return Convo(file.at(1), (header[0][1].strip() if header else "") or file.path.name, steps)


def _filled(step: Step, lines: list[tuple[Spot, str]], config: Config) -> Step:
    texts, takes_text = [], True
    for at, line in lines:
        bare, negate, optional = unmarked(line)
        name, _, rest = bare.partition(" ")
        if (keywords := _list_for(name, step, config)) is not None:
            arguments = [part.replace("\\|", "|").strip() for part in _BAR.split(rest)] if rest else []
            keywords.append(Keyword(at, name, arguments, negate, optional))
            takes_text = step.sender != "me"
        elif takes_text:
            texts.append((at, line))
        elif line.strip():
            raise at.error(
                f"In #me, the message must come before {step.keywords[-1].name} and the like. "
                f"Move “{shorten(line, 60)}” up."
            )
    _take_text(step, texts)
    _take_includes(step, texts)
    kinds = {asserter.optional for asserter in step.asserters} | ({step.optional} if step.text else set())
    if len(kinds) > 1:
        raise step.at.error("The text and the checks of one section must be all optional (?) or all required.")
    step.optional = True in kinds or step.optional
    return step


def _list_for(name: str, step: Step, config: Config) -> list[Keyword] | None:
    if step.sender != "me" and (name in ASSERTERS or name in config.asserters):
        return step.asserters
    if step.sender == "me" and (name in INPUTS or name in config.inputs):
        return step.inputs
    return step.hooks if name in HOOKS or name in config.hooks else None


def _take_text(step: Step, lines: list[tuple[Spot, str]]) -> None:
    filled = [index for index, (_, line) in enumerate(lines) if line.strip()]
    if lines:
        text = "\n".join(line for _, line in (lines[: filled[-1] + 1] if filled else lines))
        text, step.negate, step.optional = unmarked(text)
        step.text, step.text_at = text.rstrip("\n\t"), lines[filled[0] if filled else 0][0]
        if step.sender == "me" and (step.negate or step.optional):
            reason = "Botium drops a ? or ! at the start of a message, so it is not sent. Double it to send it."
            step.doubts.append((step.text_at, reason))


def _take_includes(step: Step, lines: list[tuple[Spot, str]]) -> None:
    if step.sender == "include":
        step.includes = [(at, name.strip()) for at, name in [(step.at, step.channel), *lines] if name.strip()]
        if not step.includes:
            raise step.at.error("#include needs the name of a partial convo, on its line or on the next.")
    for hook in step.hooks:
        if hook.name == "INCLUDE":
            if len(hook.arguments) != 1:
                raise hook.at.error("INCLUDE takes the name of exactly one partial convo.")
            step.includes.append((hook.at, hook.arguments[0]))
    step.hooks = [hook for hook in step.hooks if hook.name != "INCLUDE"]
