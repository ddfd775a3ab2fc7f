from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from conditions.across import Reach
from runs.errands.asking import send_errand, show_errand
from runs.errands.samples import conversation_up_to
from runs.models import TurnResult
from runs.noise.diagnosis import TRIES
from runs.noise.history import RECENT, flakiest, live_results
from runs.planning import plan_for
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import expand
from studio.exchange.loading import data_of
from studio.lib.conversation import Outcome, conversation_hashes
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import Request, word
from studio.suites.finding import chosen_bot, live_case
from studio.suites.models import Case, Suite


@dataclass
class Failure:
    stored: TurnResult
    # Today's test up to that turn, which holds only the conditions that failed.
    test: CaseDocument

    @property
    def requests(self) -> list[str]:
        """For each of those conditions, what a model was asked when it gave the answer that fails it, or ""."""
        then = self.stored.result.test["turns"][self.stored.position]["conditions"]
        asked = {(then[v.index]["id"], v.answer): v.request for v in self.stored.agent_verdicts.all()}
        return [asked.get((condition.id, condition.negate), "") for condition in self.test.turns[-1].conditions]


def _last_failure(case: Case, bot: Bot, row_id: str) -> Failure | None:
    """The newest stored failure that today's test would still lead to."""
    written = CaseDocument.model_validate(data_of(case))
    instance = next(expand(written, {row_id}), None)
    if instance is None or instance.faults:
        return None
    test = instance.test
    hashes = list(conversation_hashes(test.slots, (turn.stimulus for turn in test.turns)))
    recent = list(live_results(bot.pk).filter(case=case, row_uid=row_id).values_list("pk", flat=True)[:RECENT])
    has_failed = Q(outcome=Outcome.FAILED) | Q(overrulings__original=Outcome.FAILED)
    failed = TurnResult.objects.filter(has_failed, result__in=recent, conversation_hash__in=hashes)
    for stored in failed.select_related("result").defer("evidence").order_by("-result", "position"):
        then = stored.result.test["turns"][stored.position]["conditions"]
        ids = {c["id"] for c, verdict in zip(then, stored.verdicts, strict=True) if verdict["outcome"] == "failed"}
        turn = test.turns[stored.position]
        if (suspects := [condition for condition in turn.conditions if condition.id in ids]) and conversation_up_to(
            stored
        ):
            turns = [*test.turns[: stored.position], turn.model_copy(update={"conditions": suspects})]
            return Failure(stored, test.model_copy(update={"turns": turns}))
    return None


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def why_flaky(request: Request, pk: int, bot_id: int) -> HttpResponse:
    """Says first what it will send, and does it when asked."""
    case, bot = live_case(pk), get_object_or_404(Bot, pk=bot_id)
    failure = _last_failure(case, bot, word(request, "row"))
    context = {"case": case, "bot": bot, "failure": failure, "tries": TRIES, "row_id": word(request, "row")}
    if failure is None:
        return render(request, "noise/why.html", context)
    stored, suspects = failure.stored, failure.test.turns[-1].conditions
    try:
        plan = plan_for(bot, [*suspects, *failure.test.turns])
    except UnreadableSecretError as error:
        return render(request, "noise/why.html", context | {"fault": str(error)})
    if request.method != "POST":
        # A simulated turn may be graded reply by reply.
        most = failure.test.turns[-1].max_turns if stored.simulation else 1
        each = (most if c.reach in (Reach.EVERY, Reach.SOME) else 1 for c in suspects if not c.plain)
        gradings = 3 * TRIES * sum(each)
        context["simulator_calls"] = TRIES * sum(turn.max_turns + 1 for turn in failure.test.turns if turn.simulate)
        return render(request, "noise/why.html", context | {"suspects": suspects, "gradings": gradings})
    details: dict[str, Any] = {"said": conversation_up_to(stored), "is_altered": stored.is_altered}
    details |= {"test": failure.test.as_data(), "requests": failure.requests}
    return show_errand(request, send_errand(request, "diagnose", plan, **details))


@allow(get=Role.VIEWER)
def flakiest_of_suite(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    bot = chosen_bot(request, suite)
    tests, conditions = flakiest(suite, bot)
    return render(request, "noise/flakiest.html", {"tests": tests, "conditions": conditions, "bot": bot})
