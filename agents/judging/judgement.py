"""One judgement, from prompt to verdict."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from agents.judging.prompt import SYSTEM, build_prompt
from agents.judging.quotes import find_quote
from agents.judging.verdicts import SCHEMA, NoVerdictError, read_verdict
from agents.providers import Model, ModelError, Question
from studio.lib.conversation import Exchange, Reply, by_turn
from studio.lib.masking import Masker


@dataclass
class Judgement:
    # None, with `error` saying why, when there is no verdict.
    passed: bool | None = None
    error: str = ""
    fatal: bool = False
    fix: str = ""
    reasoning: str = ""
    # Exactly as it stands in the masked conversation, or "".
    quote: str = ""
    system: str = ""
    prompt: str = ""
    raw: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    # Stands for the provider, its address and the whole request.
    request: str = ""
    is_reused: bool = False


class VerdictStore(Protocol):
    async def find(self, request: str) -> dict[str, Any] | None: ...

    def keep(self, request: str, verdict: dict[str, Any]) -> None: ...


_KEPT = ("passed", "reasoning", "quote", "raw", "model")


async def judge(
    model: Model,
    instructions: str,
    conversation: Sequence[Exchange],
    *,
    masker: Masker,
    history: int | None = None,
    model_name: str | None = None,
    temperature: float | None = None,
    store: VerdictStore | None = None,
    reuse: bool = False,
) -> Judgement:
    """Judges the last turn, in the light of all earlier ones or the last `history` of them."""
    turns = by_turn(conversation)
    left_out = 0 if history is None else max(0, len(turns) - 1 - history)
    shown = [masked(exchange, masker) for turn in turns[left_out:] for exchange in turn]
    prompt = build_prompt(masker.text(instructions), shown, left_out)
    # The model masks what it sends once more, and the record must be exactly that.
    judgement = Judgement(
        system=model.masker.text(SYSTEM), prompt=model.masker.text(prompt), model=model_name or model.spec.model
    )
    spec = model.spec
    request = [
        spec.name,
        spec.key,
        spec.address,
        spec.max_tokens,
        judgement.model,
        temperature,
        SYSTEM,
        SCHEMA,
        judgement.prompt,
    ]
    judgement.request = hashlib.sha256(json.dumps(request).encode()).hexdigest()
    if store and reuse and (kept := await store.find(judgement.request)):
        return replace(judgement, **kept, is_reused=True)
    try:
        answer = await model.ask(Question(SYSTEM, prompt, SCHEMA, model_name, temperature))
    except ModelError as error:
        judgement.error, judgement.fatal, judgement.raw = masker.text(str(error)), error.fatal, masker.text(error.raw)
        judgement.input_tokens, judgement.output_tokens = error.input_tokens, error.output_tokens
        judgement.fix = error.fix
        judgement.cost = spec.cost(model_name, error.input_tokens, error.output_tokens)
        return judgement
    judgement.raw, judgement.model = masker.text(answer.text), answer.model
    judgement.input_tokens, judgement.output_tokens = answer.input_tokens, answer.output_tokens
    judgement.cost = spec.cost(model_name, answer.input_tokens, answer.output_tokens)
    try:
        verdict = read_verdict(answer.text, judgement.prompt.removesuffix(masker.text(instructions).strip()))
    except NoVerdictError as error:
        judgement.error = f"The judge's answer {error}. If this keeps happening, use a stronger model."
        return judgement
    judgement.passed = verdict.passed
    # Decoding the JSON may have brought out a secret, or a NUL, that was escaped in the raw answer.
    judgement.reasoning = masker.text(verdict.reasoning)
    judgement.quote = find_quote(verdict.quote, shown)
    if store:
        store.keep(judgement.request, {name: getattr(judgement, name) for name in _KEPT})
    return judgement


def masked(exchange: Exchange, masker: Masker) -> Exchange:
    if masker.is_clean([exchange.user, vars(exchange.reply)]):
        return exchange
    parts = {name: part and masker.value(part) for name, part in vars(exchange.reply).items()}
    return Exchange(masker.text(exchange.user), Reply(**parts), exchange.continues)
