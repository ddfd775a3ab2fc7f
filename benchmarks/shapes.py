"""Suites of other shapes than the one that the goals are set for."""

from typing import Any

from benchmarks import workload
from benchmarks.work import Document, Work

EXTRA_CONDITIONS = 6


def _turns(document: Document) -> list[dict[str, Any]]:
    return [turn for test in document["tests"] for turn in test["turns"]]


def _with_regexes(document: Document) -> Document:
    """No two are alike, so that none is compiled once for all."""
    for turn in _turns(document):
        city = turn["user"].split()[-1]
        turn["conditions"] += [{"regex": rf"flight\s+to\s{{1,{n + 1}}}{city}\b"} for n in range(EXTRA_CONDITIONS)]
    return document


def _with_scripts(document: Document) -> Document:
    code = 'return conversation_state.slots["city"] in bot_utterances[0][{}:]'
    scripts = [{"name": f"Names the city {n}", "code": code.format(n)} for n in range(EXTRA_CONDITIONS)]
    for turn in _turns(document):
        turn["conditions"] += [{"script": script["name"]} for script in scripts]
    return document | {"scripts": scripts}


def _as_rows(document: Document) -> Document:
    """One test, with a row for each conversation."""
    conversations = workload.conversations(len(document["tests"]))
    rows = [
        {f"{column}{n}": value for n, turn in enumerate(turns) for column, value in turn._asdict().items()}
        for turns in conversations
    ]
    named = [
        workload.Turn(*(f"{{{{ {column}{n} }}}}" for column in workload.Turn._fields))
        for n in range(len(conversations[0]))
    ]
    turns = [{"user": turn.message, "conditions": workload.plain_conditions(turn)} for turn in named]
    return document | {"tests": [{"name": "Rows", "rows": rows, "turns": turns}]}


SHAPES = {
    "long-replies": ("Replies of 4,000 words", Work(200, reply_words=4000)),
    "long-tests": ("50 turns in a test", Work(40, turns=50)),
    "large-slots": ("A slot of 500 nested objects", Work(200, slot_entries=500)),
    "regexes": ("Mostly regexes", Work(500, reshape=_with_regexes)),
    "scripts": ("Mostly scripts", Work(100, reshape=_with_scripts)),
    "data-rows": ("The data rows of one test", Work(500, reshape=_as_rows)),
}
