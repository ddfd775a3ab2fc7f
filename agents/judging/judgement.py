"""One judgement, from prompt to verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.judging.prompt import SYSTEM, build_prompt
from agents.judging.quotes import find_quote
from agents.judging.verdicts import SCHEMA, NoVerdictError, read_verdict
from agents.providers import Model, ModelError, Question
from studio.lib.conversation import Exchange, Reply
from studio.lib.masking import Masker


@dataclass
class Judgement:
    # None, with `error` saying why, when there is no verdict.
    passed: bool | None = None
    error: str = ""
    fatal: bool = False
    reasoning: str = ""
    # Exactly as it stands in the masked conversation, or "".
    quote: str = ""
    system: str = ""
    prompt: str = ""
    raw: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


async def judge(
    model: Model,
    instructions: str,
    conversation: Sequence[Exchange],
    *,
    masker: Masker,
    history: int | None = None,
    model_name: str | None = None,
    temperature: float | None = None,
) -> Judgement:
    """Judges the last exchange, in the light of all earlier ones or the last `history` of them."""
    left_out = 0 if history is None else max(0, len(conversation) - 1 - history)
    shown = [masked(exchange, masker) for exchange in conversation[left_out:]]
    prompt = build_prompt(masker.text(instructions), shown, left_out)
    # The model masks what it sends once more, and the record must be exactly that.
    judgement = Judgement(
        system=model.masker.text(SYSTEM), prompt=model.masker.text(prompt), model=model_name or model.spec.model
    )
    try:
        answer = await model.ask(Question(SYSTEM, prompt, SCHEMA, model_name, temperature))
    except ModelError as error:
        judgement.error, judgement.fatal, judgement.raw = masker.text(str(error)), error.fatal, masker.text(error.raw)
        judgement.input_tokens, judgement.output_tokens = error.input_tokens, error.output_tokens
        return judgement
    judgement.raw, judgement.model = masker.text(answer.text), answer.model
    judgement.input_tokens, judgement.output_tokens = answer.input_tokens, answer.output_tokens
    try:
        verdict = read_verdict(answer.text, judgement.prompt.removesuffix(masker.text(instructions).strip()))
    except NoVerdictError as error:
        judgement.error = f"The judge's answer {error}. If this keeps happening, use a stronger model."
        return judgement
    judgement.passed = verdict.passed
    # Decoding the JSON may have brought out a secret, or a NUL, that was escaped in the raw answer.
    judgement.reasoning = masker.text(verdict.reasoning)
    judgement.quote = find_quote(verdict.quote, shown)
    return judgement


def masked(exchange: Exchange, masker: Masker) -> Exchange:
    parts = {name: part and masker.value(part) for name, part in vars(exchange.reply).items()}
    return Exchange(masker.text(exchange.user), Reply(**parts))
