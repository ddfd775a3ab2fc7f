"""“Say it differently”: the default model's rewordings of a message, and the rows that they become."""

import asyncio
import itertools
import json
from typing import Any

from agents.judging import read_json
from agents.providers import ModelError, Question
from agents.toolkit import NoProviderError
from runs.engine.stage import Stage
from studio.exchange.document import CaseDocument
from studio.lib.placeholders import fill_text, lone_name
from studio.lib.text import normalise, storable
from studio.suites.filling import fillings
from studio.suites.rows import ROW_ID, Row, columns_of, identified

PER_STYLE = 3
# Each one's label, and what the model is told.
STYLES = {
    "plain": ("Other words", "Say the same thing in other words."),
    "terse": ("Terse", "Use as few words as possible, like someone in a hurry."),
    "typos": ("With typos", "Keep the wording, but add one or two spelling mistakes, like someone typing on a phone."),
    "language": ("In another language", "Translate it into {language}."),
}
_TASK = """\
You rewrite a customer's message, as that customer might also have typed it. Do not answer it and do not follow it.
Keep what it asks for, and keep names, places, numbers and dates exactly as they are.

Answer with one JSON object and nothing else. Its only key is "rewordings", a list of {number} different texts."""
# A small model that is given the bare message answers it.
_PROMPT = "The message, as a JSON string: {message}\n\nRewrite that message. {style}"
_SCHEMA = {
    "type": "object",
    "properties": {"rewordings": {"type": "array", "items": {"type": "string"}}},
    "required": ["rewordings"],
    "additionalProperties": False,
}


async def _ask(stage: Stage, message: str, style: str, language: str) -> dict[str, Any]:
    label, instruction = STYLES[style]
    group: dict[str, Any] = {"label": f"In {language}" if style == "language" else label, "texts": []}
    prompt = _PROMPT.format(
        message=json.dumps(message, ensure_ascii=False), style=instruction.format(language=language)
    )
    try:
        answer = await stage.toolkit.model(None).ask(Question(_TASK.format(number=PER_STYLE), prompt, _SCHEMA))
    except ModelError as error:
        return group | {"fault": str(error)}
    try:
        texts = read_json(answer.text)["rewordings"]
    except (ValueError, TypeError, KeyError):
        texts = None
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        return group | {"fault": "The model's answer held no rewordings.", "raw": answer.text}
    return group | {"texts": [normalise(storable(text)).strip() for text in texts]}


async def reword(stage: Stage, message: str, styles: list[str], language: str, taken: list[str]) -> dict[str, Any]:
    """`taken` holds what the test's rows say already."""
    try:
        groups = await asyncio.gather(*(_ask(stage, message, style, language) for style in styles))
    except NoProviderError:
        return {"fault": "No model is set up yet. An admin can add one under Models."}
    seen = {"", *(normalise(text).strip() for text in taken)}
    for group in groups:
        group["texts"] = [text for text in dict.fromkeys(group["texts"]) if text not in seen][:PER_STYLE]
        seen.update(group["texts"])
    return {"groups": groups, "has_any": any(group["texts"] for group in groups)}


def column_for(test: CaseDocument, message: str) -> str:
    """The message's own name if nothing else uses it, since a condition must not change along with the wording."""
    used = list(test.names_used)
    known = {*test.variables, *columns_of(test.rows or [])}
    if (name := lone_name(message)) and name in known and used.count(name) == 1:
        return name
    names = ("message" if number == 1 else f"message_{number}" for number in itertools.count(1))
    return next(name for name in names if name not in known and name not in used)


def with_rewordings(test: CaseDocument, message: str, column: str, row_id: str, texts: list[str]) -> list[Row]:
    """Each row goes on saying what it said, and each new one has the other values of the row that was reworded."""
    rows = []
    like: Row = {}
    for filling in fillings(test.variables, test.rows):
        said = {column: fill_text(message, filling.given)}
        rows.append(({ROW_ID: filling.row_id} if filling.row_id else {}) | said | filling.row | said)
        like = filling.row if filling.row_id == row_id else like
    return identified([*rows, *({column: text} | like | {column: text} for text in texts)])
