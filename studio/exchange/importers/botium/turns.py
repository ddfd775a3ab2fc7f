"""Makes the turns of a test: each is one #me, and the #bot sections after it."""

from typing import NamedTuple

from studio.exchange.importers.botium.context import Context
from studio.exchange.importers.botium.memory import gaps_in, known
from studio.exchange.importers.botium.replies import ReplyChecks
from studio.exchange.importers.botium.script import Step
from studio.exchange.source import Spot
from studio.lib.text import count

_CLEARS_QUEUE = "SKIP_BOT_UNCONSUMED"
_TWO_IN_A_ROW = (
    "No #bot section follows the message before this one. Botium would give that message's reply to the next #bot "
    "sections; here they are checked against the reply to this one."
)
_UNREAD = (
    "Here and in any other convo, each #me starts afresh. If the bot sends more messages than a turn has #bot "
    "sections, Botium checks the next turn's sections against those first, and Turnproof passes over them."
)


class Choice(NamedTuple):
    """A turn whose message is any of a list."""

    turn: int
    list_name: str
    messages: list[str]


class _CannotSendError(Exception):
    def __init__(self, at: Spot, reason: str) -> None:
        self.at, self.reason = at, reason


def _messages(step: Step, context: Context) -> list[str]:
    texts, at = None, step.text_at
    for given in step.inputs:
        if given.name != "BUTTON" or given.name in context.project.config.inputs:
            raise _CannotSendError(given.at, f"Turnproof sends only text, not {given.name}")
        if len(given.arguments) not in (1, 2):
            raise given.at.error("BUTTON takes a payload, and may have a | and a label after it.")
        texts, at = given.arguments[:1], given.at
    if step.is_json and not texts:
        raise _CannotSendError(at, "Turnproof sends only text, not a raw JSON request")
    if step.text is None and not texts:
        context.test.lose(step.at, "Botium sends this as a message with no text. It is sent as an empty message.")
    filled = [context.memory.pieces(text) for text in texts or context.variants(step.text or "", at)]
    for gap in (gap for pieces in filled for gap in gaps_in(pieces)):
        raise _CannotSendError(at, f"The value of {gap.name} is only known as Botium runs, so this cannot be sent")
    return [known(pieces) or "" for pieces in filled]


def _wants_all_read(step: Step) -> Spot | None:
    return next((each.at for each in step.asserters if each.name == "BOT_CONSUMED" and not each.negate), None)


def _edge(step: Step, context: Context, unread: list[ReplyChecks] | None) -> None:
    """#begin or #end."""
    if (step.text or "").strip():
        context.test.lose(step.text_at, f"Botium ignores text under #{step.sender}, so it is left out.")
    for asserter in step.asserters:
        if asserter.name == "BOT_CONSUMED" and unread is not None and not asserter.negate:
            _forbid_more(unread, asserter.at)
        else:
            context.test.lose(asserter.at, f"{asserter.name} under #{step.sender} is not checked.")
            context.has_lost_checks = True
    context.finish(step)


def _forbid_more(unread: list[ReplyChecks], at: Spot) -> None:
    """Botium's queue still holds what earlier turns left unread."""
    while unread:
        unread.pop().forbid_more(at)


def add_turns(steps: list[Step], context: Context) -> list[Choice]:
    test, replies = context.test, list[ReplyChecks]()
    test.lost += [*context.project.config.losses, *(doubt for step in steps for doubt in step.doubts)]
    for step in steps:
        if step.sender == "begin":
            context.shared_parameters = context.parameters(step)
            _edge(step, context, None)
    choices = _add_spoken(steps, context, replies)
    if context.has_lost_checks and all(reply.bare == len(reply.turn.conditions) for reply in replies):
        # Or it would pass on any reply at all.
        for reply in replies:
            reply.turn.conditions.clear()
    return choices


def _add_spoken(steps: list[Step], context: Context, replies: list[ReplyChecks]) -> list[Choice]:
    test = context.test
    # Botium sends nothing for a #me that has no line at all.
    spoken = [s for s in steps if s.sender == "bot" or (s.sender == "me" and (s.text is not None or s.keywords))]
    choices: list[Choice] = []
    # The finished turns whose further messages would still be in Botium's queue.
    unread: list[ReplyChecks] = []
    for index, step in enumerate(spoken):
        following = spoken[index + 1] if index + 1 < len(spoken) else None
        is_last = following is None or following.sender == "me"
        if step.sender == "bot":
            replies += [] if replies else [ReplyChecks(test.turn(step.at, greeting=True), context)]
            replies[-1].add(step, is_last=is_last)
            if at := _wants_all_read(step):
                replies[-1].forbid_more(at)
                _forbid_more(unread, at)
            elif unread:
                context.project.suite.note_once(step.at, _UNREAD)
        else:
            try:
                messages = _messages(step, context)
            except _CannotSendError as error:
                rest = f", with the {count(len(spoken) - index - 1, 'section')} after it" if following else ""
                test.lose(error.at, f"{error.reason}. The test ends before this section, which is left out{rest}.")
                context.has_lost_checks = True
                return choices
            if replies and not replies[-1].sections and not is_last and not step.hook(_CLEARS_QUEUE):
                test.lose(step.at, _TWO_IN_A_ROW)
            if len(messages) > 1:
                list_name = context.project.utterances.name_in(step.text or "") or ""
                choices.append(Choice(len(test.turns), list_name, messages))
            replies.append(ReplyChecks(test.turn(step.at, user=messages[0]), context))
        if any(each and each.hook(_CLEARS_QUEUE) for each in (step if step.sender == "bot" else None, following)):
            unread.clear()
        elif is_last and context.project.config.flag("SCRIPTING_FORCE_BOT_CONSUMED"):
            replies[-1].forbid_more(step.at)
        elif is_last and (replies[-1].sections or not following) and not _wants_all_read(step):
            unread.append(replies[-1])
        context.finish(step)
    for step in steps:
        if step.sender == "end":
            _edge(step, context, unread if replies else None)
    return choices
