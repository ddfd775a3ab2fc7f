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


def _edge(step: Step, context: Context, reply: ReplyChecks | None) -> None:
    """#begin or #end."""
    if (step.text or "").strip():
        context.test.lose(step.text_at, f"Botium ignores text under #{step.sender}, so it is left out.")
    for asserter in step.asserters:
        if asserter.name == "BOT_CONSUMED" and reply and not asserter.negate:
            reply.forbid_more(asserter.at)
        else:
            context.test.lose(asserter.at, f"{asserter.name} under #{step.sender} is not checked.")
    context.finish(step)


def add_turns(steps: list[Step], context: Context) -> list[Choice]:
    test, config = context.test, context.project.config
    test.lost += [*config.losses, *(doubt for step in steps for doubt in step.doubts)]
    for step in steps:
        if step.sender == "begin":
            context.shared_parameters = context.parameters(step)
            _edge(step, context, None)
    # Botium sends nothing for a #me that has no line at all.
    spoken = [s for s in steps if s.sender == "bot" or (s.sender == "me" and (s.text is not None or s.keywords))]
    choices: list[Choice] = []
    reply = None
    for index, step in enumerate(spoken):
        following = spoken[index + 1] if index + 1 < len(spoken) else None
        is_last = following is None or following.sender == "me"
        if step.sender == "bot":
            reply = reply or ReplyChecks(test.turn(step.at, greeting=True), context)
            reply.add(step, is_last=is_last)
        else:
            try:
                messages = _messages(step, context)
            except _CannotSendError as error:
                rest = f", with the {count(len(spoken) - index - 1, 'section')} after it" if following else ""
                test.lose(error.at, f"{error.reason}. The test ends before this section, which is left out{rest}.")
                return choices
            if reply and not reply.sections and not is_last and not step.hook(_CLEARS_QUEUE):
                test.lose(step.at, _TWO_IN_A_ROW)
            if len(messages) > 1:
                list_name = context.project.utterances.name_in(step.text or "") or ""
                choices.append(Choice(len(test.turns), list_name, messages))
            reply = ReplyChecks(test.turn(step.at, user=messages[0]), context)
        is_cleared = (step.sender == "bot" and step.hook(_CLEARS_QUEUE)) or (
            following and following.hook(_CLEARS_QUEUE)
        )
        if is_last and not is_cleared and config.flag("SCRIPTING_FORCE_BOT_CONSUMED"):
            reply.forbid_more(step.at)
        context.finish(step)
    for step in steps:
        if step.sender == "end":
            _edge(step, context, reply)
    return choices
