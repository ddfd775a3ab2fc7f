"""What a judge was asked, read back from its stored prompt, so that a page shows exactly that."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from runs.models import TurnResult
from runs.transcript import Step

_PROMPT = re.compile(r"^<conversation(\S*)>$(.*?)^</conversation\1>\n\nCriterion:\n(.*)", re.DOTALL | re.MULTILINE)


class Question(NamedTuple):
    # The instructions, with their variables filled in.
    criterion: str
    earlier_turns: int


def question_in(evidence: dict[str, Any]) -> Question | None:
    """Of a verdict that was asked reply by reply, the last."""
    found = _PROMPT.search(evidence.get("by_reply", [evidence])[-1].get("prompt", ""))
    return Question(found[3], found[2].count(f"\n<earlier_turn{found[1]}>\n")) if found else None


def read_criteria(steps: Iterable[Step]) -> None:
    """In one query. A condition without a judge has its question in its sentence already."""
    judged = [(check, check.evidence) for step in steps for check in step.checks if check.evidence and check.spec.agent]
    turns = TurnResult.objects.filter(pk__in=[turn for _, (turn, _) in judged])
    stored = dict(turns.values_list("pk", "evidence"))
    for check, (turn, index) in judged:
        if question := question_in(stored.get(turn, {}).get("models", {}).get(str(index), {})):
            check.criterion = question.criterion
