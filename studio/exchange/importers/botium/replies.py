"""Ties the #bot sections after one #me to the messages of the reply."""

from typing import Any

from studio.exchange.importers.botium.context import Context
from studio.exchange.importers.botium.expectations import Expectation
from studio.exchange.importers.botium.keywords import CONDITIONAL_HOOKS
from studio.exchange.importers.botium.matching import ANYTHING
from studio.exchange.importers.botium.script import Step
from studio.exchange.importers.drafts import TurnDraft
from studio.exchange.source import Spot

_ONE_MESSAGE = r".*\n"
_UNPLACED = "Which message this section gets depends on the reply"


class ReplyChecks:
    """An optional section shifts the messages after it. From there on, a pattern walks the reply, a line a message."""

    def __init__(self, turn: TurnDraft, context: Context) -> None:
        self.turn, self._context, self._lose = turn, context, context.test.lose
        self._is_plain = context.project.config.is_plain
        # The message that the next section gets: its number, and a pattern that leads up to it. None if not known.
        self._number: int | None = 1
        self._lead: str | None = r"(?m)\A" if self._is_plain else None
        self.sections = 0
        # How many of the turn's conditions ask only that a message comes.
        self.bare = 0

    def add(self, step: Step, *, is_last: bool) -> None:
        self.sections += 1
        if conditional := next((hook for hook in step.hooks if hook.name in CONDITIONAL_HOOKS), None):
            self._lose(conditional.at, f"{conditional.name} is not worked out, so this section is left out.")
            self._number = self._lead = None
            self._context.has_lost_checks = True
            return
        if self._context.parameters(step).get("ignoreNotMatchedBotResponses"):
            self._number = self._lead = None
        expectation = Expectation(step, self._context)
        meets = "".join(match.lookahead for _, match in expectation.texts)
        if not step.optional:
            self._require(expectation, meets)
        elif is_last:
            self._check_if_sent(expectation, meets)
        if is_last or not step.optional:
            self._number = self._number and self._number + 1
            self._lead = self._lead and self._lead + _ONE_MESSAGE
        else:
            self._number = None
            self._lead = (
                f"{self._lead}(?>(?!{meets})|{_ONE_MESSAGE})" if self._lead and expectation.is_all_text else None
            )

    def forbid_more(self, at: Spot) -> None:
        if self._number:
            self.turn.check(at, regex=ANYTHING, message=self._number, negate=True, allow_silence=True)
        elif self._lead:
            self._walk(at, "", negate=True, allow_silence=True)
        else:
            self._lose(at, "It is not checked that the bot sends no further message.")

    def _walk(self, at: Spot, ending: str, **settings: Any) -> None:
        self.turn.check(at, regex=f"{self._lead}{ending}", plain_text=True, **settings)

    def _check_texts(self, expectation: Expectation, **settings: Any) -> None:
        for at, match in expectation.texts:
            self.turn.check(at, **match.for_utterance, plain_text=self._is_plain, **settings)

    def _require(self, expectation: Expectation, meets: str) -> None:
        at = expectation.texts[0][0] if expectation.texts else expectation.step.at
        if self._number:
            self._check_texts(expectation, message=self._number)
            for spot, condition in expectation.on_message:
                self.turn.check(spot, **condition, message=self._number)
            if not (expectation.texts or expectation.on_message):
                self.turn.check(at, regex=ANYTHING, message=self._number)
        else:
            if self._lead:
                self._walk(at, meets)
            elif not expectation.texts:
                self._anywhere(at, {"regex": ANYTHING})
            for spot, match in () if self._lead else expectation.texts:
                self._anywhere(spot, match.for_utterance | {"plain_text": self._is_plain})
            for spot, condition in expectation.on_message:
                self._anywhere(spot, condition)
        self.bare += not (expectation.texts or expectation.on_message)
        self.turn.conditions += expectation.on_turn

    def _anywhere(self, at: Spot, condition: dict[str, Any]) -> None:
        if condition.get("negate"):
            self._lose(at, f"{_UNPLACED}, and forbidding this in all of them would be stricter. It is left out.")
        else:
            self.turn.check(at, **condition, **({} if "button" in condition else {"any_message": True}))
            self._lose(at, f"{_UNPLACED}, so any message may meet this.")

    def _check_if_sent(self, expectation: Expectation, meets: str) -> None:
        if self._number:
            self._check_texts(expectation, message=self._number, allow_silence=True)
        elif self._lead and expectation.texts:
            self._walk(expectation.texts[0][0], f"(?!{meets})", negate=True, allow_silence=True)
        elif expectation.texts:
            self._lose(expectation.texts[0][0], f"{_UNPLACED}, so this optional text is not checked.")
        for at, _ in expectation.on_message + expectation.on_turn:
            self._lose(at, "Only the text of an optional section can be checked, so this is left out.")
