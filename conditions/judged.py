from agents.judging import Judgement
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome


def verdict_of(judgement: Judgement) -> Verdict:
    verdict = Verdict(
        Outcome.ERROR,
        judgement.error,
        tokens=judgement.input_tokens + judgement.output_tokens,
        cost=judgement.cost or 0,
        evidence={"system": judgement.system, "prompt": judgement.prompt, "answer": judgement.raw},
        fatal=judgement.fatal,
        fix=judgement.fix,
    )
    if judgement.passed is not None:
        verdict.outcome = Outcome.PASSED if judgement.passed else Outcome.FAILED
        verdict.message = judgement.reasoning or "The model gave no reasoning."
        verdict.quote, verdict.model = judgement.quote, judgement.model
        verdict.request, verdict.reused = judgement.request, judgement.is_reused
    return verdict
