"""What one #bot section asks of its message."""

import re
from typing import Any

from studio.exchange.importers.botium.context import Context
from studio.exchange.importers.botium.keywords import TEXT_ASSERTERS
from studio.exchange.importers.botium.matching import ANYTHING, Match
from studio.exchange.importers.botium.memory import known
from studio.exchange.importers.botium.script import Keyword, Step
from studio.exchange.source import Spot

_COUNT = re.compile(r"(<=|>=|==?|<|>)? *([0-9]{1,3})")
_NUMBER = re.compile(r"[0-9]{1,6}")


class Expectation:
    def __init__(self, step: Step, context: Context) -> None:
        self.step, self._context, self._lose = step, context, context.test.lose
        self.texts: list[tuple[Spot, Match]] = []
        # Other conditions on the message itself, and those on the turn.
        self.on_message: list[tuple[Spot, dict[str, Any]]] = []
        self.on_turn: list[tuple[Spot, dict[str, Any]]] = []
        losses_before = len(context.test.lost)
        self._read_text()
        for asserter in step.asserters:
            if asserter.name in context.project.config.asserters or not self._read(asserter):
                self._lose(asserter.at, f"Turnproof has no check like this {asserter.name}, so it is left out.")
        is_whole = len(context.test.lost) == losses_before
        context.has_lost_checks |= not is_whole
        # Whether `texts` tells exactly which messages meet it.
        self.is_all_text = not (self.on_message or self.on_turn) and is_whole

    def _read_text(self) -> None:
        step, context = self.step, self._context
        mode = str(context.parameters(step).get("matchingMode") or context.project.config.mode)
        if step.is_json:
            self._lose(step.text_at, "The bot's raw answer is not compared with this JSON. Any message will do.")
        elif step.text and mode == "wer":
            self._lose(step.text_at, "Turnproof has no word error rate, so this text is not checked.")
        elif step.text:
            variants = context.variants(context.tidied(step.text), step.text_at)
            if expected := context.expected(variants, step.text_at, negate=step.negate, captures=True):
                self.texts.append((step.text_at, context.mode(mode).any_of(expected, step.text_at, negate=step.negate)))

    def _read(self, asserter: Keyword) -> bool:
        """Whether it is of a kind that can be carried over."""
        if asserter.name in TEXT_ASSERTERS:
            return self._text(asserter)
        if asserter.name == "BUTTONS" and asserter.arguments:
            return self._buttons(asserter)
        arguments = [known(self._context.memory.pieces(argument)) for argument in asserter.arguments]
        if None in arguments:
            return False
        asserter = asserter._replace(arguments=[argument for argument in arguments if argument])
        match asserter.name, asserter.arguments:
            case "BUTTONS" | "BUTTONS_COUNT" | "BUTTONS_COUNT_REC", [] | [_]:
                return self._button_count(asserter)
            case "INTENT", [name]:
                self.on_turn.append((asserter.at, {"event": name, "type": "intent", "negate": asserter.negate}))
            case "INTENT", _:
                raise asserter.at.error("INTENT takes the name of exactly one intent.")
            case "INTENT_CONFIDENCE", [percent] if _NUMBER.fullmatch(percent) and int(percent) <= 100:
                return self._confidence(asserter, int(percent) / 100)
            case "ENTITIES" | "ENTITY_CONTENT", [_, *_] if not asserter.negate:
                self._entities(asserter)
            case "RESPONSE_LENGTH", [most] if _NUMBER.fullmatch(most):
                too_long = {"regex": f"(?s)^.{{{int(most) + 1}}}", "negate": not asserter.negate}
                self.on_message.append((asserter.at, too_long))
            case _:
                return asserter.name == "BOT_CONSUMED" and not asserter.negate
        return True

    def _text(self, asserter: Keyword) -> bool:
        at, context = asserter.at, self._context
        name, wants_all = TEXT_ASSERTERS[asserter.name]
        mode = context.mode(name)
        if not asserter.arguments:
            if mode.name == "equals":
                self.texts.append((at, Match(".", negate=asserter.negate)))
            return True
        texts = [variant for argument in asserter.arguments for variant in context.variants(argument, at)]
        expected = context.expected(texts, at, negate=asserter.negate)
        if wants_all and not asserter.negate:
            self.texts += [(at, mode.any_of([pieces], at, negate=False)) for pieces in expected]
        elif wants_all and len(expected) > 1:
            self.texts.append((at, mode.not_all_of(expected, at)))
        elif expected:
            self.texts.append((at, mode.any_of(expected, at, negate=asserter.negate)))
        return True

    def _buttons(self, asserter: Keyword) -> bool:
        config = self._context.project.config
        if config.mode == "wer" or self.step.hook("ORDERED_LIST_TO_BUTTON"):
            return False
        for pieces in self._context.expected(asserter.arguments, asserter.at, negate=asserter.negate):
            match = self._context.mode(config.mode).any_of([pieces], asserter.at, negate=asserter.negate)
            self.on_message.append(
                (asserter.at, match.for_button | {"or_payload": True, "plain_text": config.is_plain})
            )
        return True

    def _button_count(self, asserter: Keyword) -> bool:
        """There are at least N buttons if there is an Nth."""
        if not (found := _COUNT.fullmatch("".join(asserter.arguments) or ">0")):
            return False
        number = int(found[2])
        bounds = {
            "<": [(number, False)],
            "<=": [(number + 1, False)],
            ">": [(number + 1, True)],
            ">=": [(number, True)],
        }
        wanted = bounds.get(found[1], [(number, True), (number + 1, False)])
        wanted = [bound for bound in wanted if bound != (0, True)]
        if (asserter.negate and len(wanted) != 1) or (0, False) in wanted:
            return False
        for position, is_there in wanted:
            condition = {"button": ANYTHING, "match": "regex", "position": position}
            self.on_message.append((asserter.at, condition | {"negate": is_there == asserter.negate}))
        return True

    def _confidence(self, asserter: Keyword, least: float) -> bool:
        intents = [other for other in self.step.asserters if other.name == "INTENT" and not other.negate]
        name = known(self._context.memory.pieces("".join(intents[0].arguments))) if intents else None
        if name:
            condition = {"event": name, "type": "intent", "min_confidence": least, "negate": asserter.negate}
            self.on_turn.append((asserter.at, condition))
        return bool(name)

    def _entities(self, asserter: Keyword) -> None:
        names = asserter.arguments
        if asserter.name == "ENTITY_CONTENT":
            names = names[:1]
            self._lose(asserter.at, f"It is checked that the entity {names[0]} was found, but not what its values are.")
        elif names[-1] not in ("..", "...") or len(set(names)) < len(names):
            self._lose(
                asserter.at, "It is checked that these entities were found, but not how many, nor that no other was."
            )
        names = [name for name in dict.fromkeys(names) if name not in ("..", "...")]
        self.on_turn += [(asserter.at, {"event": name, "type": "entity"}) for name in names]
