"""What conditions would see of a trial's answer under a mapping. The bot is not called."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from studio.bots.connectors.http.answers import decode, likely_format
from studio.bots.connectors.http.guessing import guess_mapping
from studio.bots.connectors.http.item_fields import UNSEEN
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.pointing import Pointer
from studio.bots.connectors.http.reading import read_mapped
from studio.bots.connectors.http.talking import explained
from studio.bots.connectors.http.tree import TARGETS, rows_of
from studio.bots.line import excerpt, without_thinking
from studio.bots.spec import BotError
from studio.lib.conversation import PARTS, Part
from studio.lib.json_paths import first, value_at


@dataclass
class Trial:
    """Its text is masked already."""

    status: int
    text: str
    is_whole: bool
    is_greeting: bool
    message: str
    sent: str
    # The request has {{bot_session}}, and only the mapping can fill it.
    wants_session: bool

    def guess(self) -> AnswerMapping | None:
        answer_format = likely_format(self.text)
        with contextlib.suppress(ValueError):
            answer = decode(self.text, AnswerMapping(format=answer_format))
            return guess_mapping(answer, answer_format, self.message, self.sent, self.wants_session)
        return None

    def click(self, mapping: AnswerMapping, target: str, pick: str) -> None:
        """A click on a tree that is out of date does nothing."""
        with contextlib.suppress(ValueError, LookupError, TypeError):
            pointer, location = Pointer(decode(self.text, mapping), mapping, self.message), tuple(json.loads(pick))
            value_at(pointer.answer, location)
            if target in TARGETS:
                pointer.click(target, location)

    def refit(self, mapping: AnswerMapping) -> bool:
        """Whether this answer taught the mapping something."""
        before = mapping.as_data()
        with contextlib.suppress(ValueError):
            Pointer(decode(self.text, mapping), mapping, self.message).refit()
        return mapping.as_data() != before

    def preview(self, mapping: AnswerMapping, reports: list[Part]) -> dict[str, Any]:
        targets = {key: label for key, label in TARGETS.items() if key != "end" or mapping.is_stream}
        seen: dict[str, Any] = {"targets": targets}

        def read() -> None:
            answer = decode(self.text, mapping)
            seen["rows"] = rows_of(Pointer(answer, mapping, self.message))
            if not (self.is_whole or mapping.end):
                raise ValueError("it never came to an end. If it is a stream that stays open, click its end marker")
            reply = read_mapped(answer, mapping, reports, self.message)
            reply.texts = list(map(without_thinking, reply.texts))
            session = first(mapping.session, answer)
            if session is None and (mapping.session or self.wants_session):
                raise ValueError("the bot's session id is not found in it. Choose “Session id” and click it")
            unmapped = [sight.replace("_", " ") for sight in mapping.blind_spots]
            # A stream or a filter has no empty list to show when there is none.
            unsure = (part for part in PARTS if mapping.is_stream or "?" in str(getattr(mapping, part)))
            left_out = {*reply.unreported, *unsure}.difference(reports)
            missing = [label for part, label in PARTS.items() if part in left_out and getattr(mapping, part)]
            seen["has_unseen_calls"] = mapping.tool_name == UNSEEN["tool_name"]
            seen.update(reply=reply, unmapped=unmapped, missing=missing, session=session)

        try:
            explained(read, self.status, self.text, excerpt)
        except BotError as error:
            seen["fault"] = str(error)
        return seen
