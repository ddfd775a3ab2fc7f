"""Reads a verdict from a judge's answer, and only one that is the judge's own."""

import json
import re
from dataclasses import dataclass
from typing import Any

from agents.judging.answers import final_answer

# Reasoning comes first, so that the model has thought before it decides.
SCHEMA = {
    "type": "object",
    "properties": {"reasoning": {"type": "string"}, "quote": {"type": "string"}, "passed": {"type": "boolean"}},
    "required": ["reasoning", "quote", "passed"],
    "additionalProperties": False,
}

_LOOSE_VERDICT = re.compile(r"""passed[\\"'”*\s]*[:=][\\"'“*\s]*(true|false)""", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
_NOT_A_LETTER = re.compile(r"[\W_]+")


class NoVerdictError(ValueError):
    """The message reads on from "The judge's answer "."""


@dataclass
class Verdict:
    passed: bool
    reasoning: str
    quote: str


def read_verdict(text: str, transcript: str) -> Verdict:
    answer = final_answer(text)
    verdicts, rest = [], [answer.prose]
    for value in answer.values:
        if not isinstance(value, dict) or "passed" not in value:
            rest.append(json.dumps(value))
        elif isinstance(value["passed"], bool):
            verdicts.append(Verdict(value["passed"], _text(value.get("reasoning")), _text(value.get("quote"))))
        else:
            raise NoVerdictError("is neither a clear pass nor a clear fail")
    if not verdicts:
        raise NoVerdictError("is garbled" if answer.has_broken_json else "holds no verdict")

    said = _letters(transcript) if "passed" in transcript.lower() or "\\u" in transcript else ""
    # A verdict that the conversation also holds is the judge's own only if its reasoning is.
    own = [v for v in verdicts if not (_holds(said, v.passed) and _letters(v.reasoning) in said)]
    if not own:
        raise NoVerdictError("only repeats a verdict from the conversation")
    loose = {word.lower() == "true" for word in _LOOSE_VERDICT.findall("\n".join(rest))}
    if len({v.passed for v in own} | {passed for passed in loose if not _holds(said, passed)}) > 1:
        raise NoVerdictError("holds verdicts that contradict each other")
    return max(own, key=lambda verdict: len(verdict.reasoning))


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _letters(text: str) -> str:
    """What is left of a text however it is spaced, quoted or escaped."""
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", text)
    return _NOT_A_LETTER.sub("", unescaped).casefold()


def _holds(letters: str, passed: bool) -> bool:
    return f"passed{passed}".lower() in letters
