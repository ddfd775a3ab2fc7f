"""One convo becomes a test for each data set that it uses, with a row for each way of wording its messages."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from studio.exchange.importers.botium.context import Context
from studio.exchange.importers.botium.memory import VARIABLE, DataSet, Memory
from studio.exchange.importers.botium.project import Project
from studio.exchange.importers.botium.script import Convo, Step
from studio.exchange.importers.botium.turns import Choice, add_turns
from studio.exchange.importers.drafts import CaseDraft, SuiteDraft
from studio.lib.placeholders import is_name, names_in, placeholder
from studio.lib.text import shorten
from studio.suites.rows import MOST_COLUMNS, MOST_ROWS

MOST_COPIES = MOST_ROWS
MOST_SECTIONS = 500_000
MOST_CHARACTERS = 50_000_000
_MODE = "SCRIPTING_UTTEXPANSION_MODE"


@dataclass
class Budget:
    """What one import has come to, with every copy counted."""

    sections: int = 0
    characters: int = 0


class Plan(NamedTuple):
    convo: Convo
    project: Project
    tables: list[list[DataSet]]


def _ranges(sizes: Sequence[int], project: Project) -> list[range]:
    """Which of each list's utterances are used."""
    config = project.config
    count = config.value("SCRIPTING_UTTEXPANSION_RANDOM_COUNT")
    most = {"first": 1, "random": count if isinstance(count, int) and count > 0 else 1}.get(config.text(_MODE))
    return [range(min(size, most or size)) for size in sizes]


def _wordings(sizes: Sequence[int], project: Project) -> Iterator[tuple[int, ...]]:
    if project.config.text(_MODE) == "index":
        return (tuple(min(index, size - 1) for size in sizes) for index in range(max(sizes, default=1)))
    return itertools.product(*_ranges(sizes, project))


def _texts(step: Step) -> list[str]:
    return [step.text or "", *(argument for keyword in step.keywords for argument in keyword.arguments)]


def plan_copies(convo: Convo, project: Project, budget: Budget) -> Plan:
    utterances = project.utterances
    texts = [text for step in convo.steps for text in _texts(step)]
    listed = [name for step in convo.steps if step.sender == "me" and (name := utterances.name_in(step.text or ""))]
    sizes = [len(utterances.lists[name]) for name in listed]
    is_paired = project.config.text(_MODE) == "index"
    wordings = max(sizes, default=1) if is_paired else math.prod(map(len, _ranges(sizes, project)))
    characters = sum(utterances.size_of(" ".join(text.split())) for text in texts)
    _spend(budget, convo, 0, characters)
    variants = (variant for text in set(texts) for variant in utterances.variants(text)) if project.tables else ()
    used = {name for variant in variants for name in VARIABLE.findall(variant)}
    tables = [sets for names, sets in project.tables.items() if names & used]
    project.used_variables |= used
    tests = math.prod(map(len, tables))
    if tests * wordings > MOST_COPIES:
        raise convo.at.error(
            f"Its utterance lists and data sets make more than {MOST_COPIES:,} combinations, which is the limit. "
            f"Use shorter lists, or set {_MODE} to “index” or “first” in botium.json."
        )
    _spend(budget, convo, tests * wordings * len(convo.steps), (tests - 1) * characters)
    return Plan(convo, project, tables)


def _spend(budget: Budget, convo: Convo, sections: int, characters: int) -> None:
    budget.sections += sections
    budget.characters += characters
    if budget.sections > MOST_SECTIONS or budget.characters > MOST_CHARACTERS:
        raise convo.at.error(
            f"With every combination written out, these files pass the limit of {MOST_SECTIONS:,} sections and "
            f"{MOST_CHARACTERS:,} characters here. Import fewer at a time."
        )


def add_copies(suite: SuiteDraft, plan: Plan) -> None:
    convo, project, config = plan.convo, plan.project, plan.project.config
    keeps_original = plan.tables and config.flag("SCRIPTING_MEMORYEXPANSION_KEEP_ORIG")
    for sets in [*([()] if keeps_original else []), *itertools.product(*plan.tables)]:
        test = CaseDraft(convo.at, _named(convo.name, "".join(f".{data.name}" for data in sets)))
        values = {name: value for data in sets for name, value in data.values.items()}
        for data in sets:
            if empty := ", ".join(name for name, value in data.values.items() if not value):
                test.lose(data.at, f"This data set has no value for {empty}. As in Botium, the name stays in the text.")
        memory = Memory(values, is_on=project.has_memory, capture_mode=config.text("SCRIPTING_MEMORY_MATCHING_MODE"))
        choices = add_turns(convo.steps, Context(project, test, memory))
        if choices and config.text(_MODE) == "random":
            test.lose(config.at(_MODE), "Botium picks utterances at random. Here, the first of each list are used.")
        wordings = list(_wordings([len(choice.messages) for choice in choices], project))
        if len(wordings) == 1:
            suite.tests.append(test)
        # In a test with rows, {{ text }} of its own would be taken for a variable.
        elif len(choices) > MOST_COLUMNS or any(names_in([turn.as_data() for turn in test.turns])):
            suite.tests += [_worded(test, choices, wording) for wording in wordings]
        else:
            suite.tests.append(_with_rows(test, choices, wordings))


def _named(name: str, suffix: str) -> str:
    suffix = shorten(suffix, 120)
    return shorten(name, 200 - len(suffix)) + suffix


def _worded(test: CaseDraft, choices: list[Choice], wording: tuple[int, ...]) -> CaseDraft:
    turns, suffix = list(test.turns), ""
    for choice, index in zip(choices, wording, strict=True):
        turns[choice.turn] = replace(turns[choice.turn], settings={"user": choice.messages[index]})
        suffix += f"/{choice.list_name}-L{index + 1}"
    return replace(test, name=_named(test.name, suffix), turns=turns)


def _with_rows(test: CaseDraft, choices: list[Choice], wordings: list[tuple[int, ...]]) -> CaseDraft:
    columns: dict[str, list[str]] = {}
    for choice in choices:
        name = choice.list_name
        if not (is_name(name) and name.isascii()) or name in (*columns, "id", "_id") or name.startswith("message "):
            name = f"message {choice.turn + 1}"
        columns[name] = choice.messages
        test.turns[choice.turn].settings["user"] = placeholder(name)
    test.settings["rows"] = [
        {name: messages[index] for (name, messages), index in zip(columns.items(), wording, strict=True)}
        for wording in wordings
    ]
    return test
