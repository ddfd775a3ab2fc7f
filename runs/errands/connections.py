"""What "Test connection" does."""

import time
from dataclasses import replace
from typing import Any

from agents.providers import ModelError, Question
from runs.engine.stage import Stage
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import PARTS


async def try_bot(stage: Stage, message: str) -> dict[str, Any]:
    line = Line(replace(stage.bot, resends=False))
    session, spec = Session(), stage.bot.spec
    try:
        greeting = vars(await line.hear_greeting(session)) if spec.greets else None
        reply = await line.say(message, session)
    except BotError as error:
        return {"fault": str(error), "wire": line.wire, **spec.trial_details(message, session, line)}
    parts = [
        {"label": label, "is_reported": part not in reply.unreported, "reason": spec.blind_spots.get(part)}
        for part, label in PARTS.items()
    ]
    parts += [{"reason": reason} for sight, reason in spec.blind_spots.items() if sight not in PARTS]
    details = spec.trial_details(message, session, line)
    return {"message": message, "greeting": greeting, "reply": vars(reply), "parts": parts, "wire": line.wire} | details


async def try_provider(stage: Stage) -> dict[str, Any]:
    started = time.perf_counter()
    question = Question("You are being tested for a connection.", "Answer with the one word: ready")
    try:
        answer = await stage.toolkit.model(None).ask(question, retry=False)
    except ModelError as error:
        return {"fault": str(error), "raw": error.raw}
    tokens = answer.input_tokens + answer.output_tokens
    return {"answer": answer.text, "model": answer.model, "tokens": tokens, "seconds": time.perf_counter() - started}
