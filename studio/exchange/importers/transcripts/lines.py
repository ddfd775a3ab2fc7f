"""A conversation as text, in which `User:` or `Bot:` opens each message."""

import re

from studio.exchange.bundle import File
from studio.exchange.importers.transcripts.talk import SPEAKERS, Talk

# A time, a list mark or Markdown's bold may come with the speaker.
_TIME = r"[\[(]?\d[\d:./T, -]{3,24}(?:[ap]m|Z)?[\])]?"
_OPENING = re.compile(
    rf"^[^\S\n]{{0,8}}(?:[-*>] |\d{{1,4}}[.)] )?(?:{_TIME} ?(?:- )?)?(\*\*|)({'|'.join(SPEAKERS)})(?: {_TIME})?"
    r"(?:\1 ?[:：]|[:：]\1)",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)


def is_transcript(text: str) -> bool:
    return any(SPEAKERS[found[2].lower()] == "user" for found in _OPENING.finditer(text))


def read_lines(file: File) -> Talk:
    text, talk = file.text, Talk(file.at(1))
    openings = list(_OPENING.finditer(text))
    starts = [found.start() for found in openings] + [len(text)]
    if text[: starts[0]].strip():
        talk.left_out.append((file.at(1), "The text above the first message is left out."))
    line = text.count("\n", 0, starts[0]) + 1
    for found, end in zip(openings, starts[1:], strict=True):
        message = "\n".join(part.rstrip(" \t") for part in text[found.end() : end].strip().split("\n"))
        talk.say(file.at(line), SPEAKERS[found[2].lower()], message)
        line += text.count("\n", found.start(), end)
    return talk
