"""One conversation, however it was written down, and the test that it makes."""

from dataclasses import dataclass, field
from typing import Any

from studio.exchange.importers.drafts import CaseDraft, SuiteDraft
from studio.exchange.importers.replies import call_check, reply_check
from studio.exchange.source import Spot
from studio.lib.text import shorten

SPEAKERS = {
    **dict.fromkeys(("user", "customer", "human", "me", "you", "client", "caller", "visitor"), "user"),
    **dict.fromkeys(("bot", "assistant", "agent", "ai", "chatbot", "model"), "bot"),
    **dict.fromkeys(("system", "developer"), "system"),
}


@dataclass
class _Exchange:
    at: Spot
    user: str
    replies: list[tuple[Spot, str]] = field(default_factory=list)
    calls: list[tuple[Spot, str, Any]] = field(default_factory=list)
    results: dict[str, Any] = field(default_factory=dict)


@dataclass
class Talk:
    at: Spot
    name: str = ""
    exchanges: list[_Exchange] = field(default_factory=list)
    # What a test has no place for, and what it would have checked.
    left_out: list[tuple[Spot, str]] = field(default_factory=list)
    lost: list[tuple[Spot, str]] = field(default_factory=list)
    # The bot is answering a message that was left out.
    is_astray: bool = False

    def say(self, at: Spot, speaker: str, text: str) -> None:
        if speaker == "system":
            self.left_out.append((at, "A system message belongs in the bot’s settings, so it is left out."))
        elif not text.strip():
            if speaker == "user":
                self.lost.append((at, "A message with no text is left out, and so is the bot’s answer to it."))
                self.is_astray = True
        elif speaker == "user":
            self.exchanges.append(_Exchange(at, text))
            self.is_astray = False
        elif exchange := self._answered(at):
            exchange.replies.append((at, text))

    def call(self, at: Spot, name: str, arguments: Any) -> None:
        if exchange := self._answered(at):
            exchange.calls.append((at, name, arguments))
            if not isinstance(arguments, dict):
                self.lost.append((at, f"The arguments of {name} are not a JSON object, so they are not checked."))

    def result(self, at: Spot, name: str, value: Any) -> None:
        if not (name and self.exchanges) or self.is_astray:
            self.left_out.append((at, "This tool result belongs to no imported call, so it is left out."))
        elif self.exchanges[-1].results.setdefault(name, value) != value:
            self.lost.append((at, f"A tool has one result in a turn, so {name} gives its first one each time."))

    def _answered(self, at: Spot) -> _Exchange | None:
        if not self.exchanges:
            self.left_out.append((at, "What the bot says or does before the user’s first message is left out."))
        return self.exchanges[-1] if self.exchanges and not self.is_astray else None

    def add_to(self, suite: SuiteDraft, replies: str) -> None:
        if not self.exchanges:
            raise self.at.error("This conversation has no message from the user.")
        name = self.name or shorten(" → ".join(exchange.user for exchange in self.exchanges[:20]), 100)
        test = suite.test(self.at, name)
        for exchange in self.exchanges:
            _add_turn(test, exchange, replies)
        for at, reason in self.lost:
            test.lose(at, reason)
        for at, reason in self.left_out:
            suite.lose(at, reason)


def _add_turn(test: CaseDraft, exchange: _Exchange, replies: str) -> None:
    turn = test.turn(exchange.at, user=exchange.user, tool_results=exchange.results)
    if replies == "none":
        return
    if exchange.replies:
        turn.check(exchange.replies[0][0], **reply_check("\n".join(text for _, text in exchange.replies), replies))
    for at, name, arguments in exchange.calls:
        turn.check(at, **call_check(name, arguments))
