"""Finds the JSON in a model's free-text answer."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NoReturn

from studio.lib.text import parse_json

# Each family of models marks its thinking in its own way.
_THINK_TAG = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_THINK_START = rf"<{_THINK_TAG}(?: [^<>]{{0,100}})?>|\[THINK\]|<\|channel\|>analysis"
_THINK_END = re.compile(rf"</{_THINK_TAG}>|\[/THINK\]|<\|channel\|>final", re.IGNORECASE)
_LANDMARK = re.compile(
    rf"(?P<think>{_THINK_START})|(?P<end>{_THINK_END.pattern})|(?P<open>[{{\[])|[}}\]]", re.IGNORECASE
)
# What was meant as JSON, unlike the brackets of ordinary prose.
_MEANT_AS_JSON = re.compile(r"""\{\s*(?:\\?["'“]|\w+\s*:)|\[\s*["{\[]""")
_CODE_ENDS_MID_SENTENCE = re.compile(r"`,? +\w")
_FENCE = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
# Each failed parse costs time in proportion to the whole text.
_MAX_FAILURES = 1000


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and any(json.dumps(value) != json.dumps(found[key]) for key, value in pairs):
        raise ValueError("A key has two values.")
    return found


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON.")


# Not strict, since models put real line breaks in strings.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_object, parse_constant=_not_json)


@dataclass
class FinalAnswer:
    """An answer without its thinking."""

    # Its outermost JSON objects and lists.
    values: list[Any] = field(default_factory=list)
    # Everything else, broken JSON included.
    pieces: list[str] = field(default_factory=list)
    has_broken_json: bool = False

    @property
    def prose(self) -> str:
        return "".join(self.pieces)


def final_answer(text: str) -> FinalAnswer:
    """Reads from left to right, so that a tag or a brace inside a JSON string is only text."""
    answer = FinalAnswer()
    position = broken_depth = failures = 0
    while landmark := _LANDMARK.search(text, position):
        start = landmark.start()
        answer.pieces.append(text[position:start])
        position = landmark.end()
        if landmark["think"]:
            end = _THINK_END.search(text, position)
            if end is None:
                return answer
            position = end.end()
        elif landmark["end"]:
            # Some chat templates open the thinking themselves, so all that came before was thinking.
            answer, broken_depth = FinalAnswer(), 0
        elif broken_depth or not landmark["open"]:
            broken_depth = max(0, broken_depth + (1 if landmark["open"] else -1))
            answer.pieces.append(landmark[0])
        else:
            try:
                value, end_of_value = _DECODER.raw_decode(text, start)
                _shallow(value)
            except (ValueError, RecursionError):
                if (failures := failures + 1) > _MAX_FAILURES:
                    return FinalAnswer(has_broken_json=True)
                if _MEANT_AS_JSON.match(text, start):
                    answer.has_broken_json, broken_depth = True, 1
                answer.pieces.append(landmark[0])
                continue
            position = end_of_value
            # JSON in quotation marks, or as code in the middle of a sentence, is being talked about, not given.
            if text.endswith(('"', "'", "“"), 0, start) or _CODE_ENDS_MID_SENTENCE.match(text, position):
                answer.pieces.append(text[start:position])
            else:
                answer.values.append(value)
    answer.pieces.append(text[position:])
    return answer


def read_json(text: str) -> Any:
    """The one JSON value in an answer. Raises ValueError if there is none, or no telling which is meant."""
    try:
        return _shallow(_DECODER.decode(text))
    except (ValueError, RecursionError):
        answer = final_answer(text)
    if answer.has_broken_json:
        raise ValueError("The model's answer holds JSON that is not valid.")
    distinct = {json.dumps(value, sort_keys=True) for value in answer.values}
    if len(distinct) > 1:
        raise ValueError("The model's answer holds more than one JSON value.")
    if distinct:
        return answer.values[0]
    fenced = _FENCE.findall(answer.prose)
    try:
        return _shallow(_DECODER.decode(fenced[0] if len(fenced) == 1 else answer.prose))
    except (ValueError, RecursionError):
        raise ValueError("The model's answer holds no JSON.") from None


def _shallow(value: Any) -> Any:
    """Raises ValueError for nesting that later code could not walk."""
    return parse_json(json.dumps(value))
