from agents.judging import Judgement
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome


def verdict_of(judgement: Judgement) -> Verdict:
    tokens = judgement.input_tokens + judgement.output_tokens
    evidence = {"system": judgement.system, "prompt": judgement.prompt, "answer": judgement.raw}
    if judgement.passed is None:
        fix = "providers" if judgement.fatal else ""
        return Verdict(Outcome.ERROR, judgement.error, tokens=tokens, evidence=evidence, fatal=judgement.fatal, fix=fix)
    outcome = Outcome.PASSED if judgement.passed else Outcome.FAILED
    reasoning = judgement.reasoning or "The model gave no reasoning."
    return Verdict(outcome, reasoning, quote=judgement.quote, model=judgement.model, tokens=tokens, evidence=evidence)
