"""Advice on Python that runs without an error and yet checks something else than its author means."""

import re
from collections.abc import Collection

from agents.advice import Advice

_VARIABLE_WITHOUT_DEFAULT = re.compile(r"""\bvariables\.get\(\s*["'](\w+)["']\s*\)""")
_TEXT_IN_REPLIES = re.compile(r"""["'] +(?:not +)?in +bot_utterances\b(?!\[)""")


def advise_on_script(code: str, variables: Collection[str]) -> list[Advice]:
    advice = [
        Advice(f"{name} is not a variable", "It will always be None. Correct the name, or add it under Variables.")
        for name in dict.fromkeys(_VARIABLE_WITHOUT_DEFAULT.findall(code))
        if name not in variables
    ]
    if _TEXT_IN_REPLIES.search(code):
        text = 'To look for words within the replies, write in " ".join(bot_utterances).'
        advice.append(Advice("“in bot_utterances” matches only a whole reply", text))
    return advice
