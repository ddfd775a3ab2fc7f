from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from runs.accepting import saving
from runs.accepting.proposals import Proposal, alike, propose
from runs.comparison.blame import Failure
from runs.comparison.causes import causes_of
from runs.models import Acceptance, Run, TurnResult
from runs.suggesting.looks import is_id, is_time, leaves
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.conversation import fingerprint
from studio.lib.text import count
from studio.lib.web import CONFLICT, Request, tell, warn, word

# A larger group is previewed and accepted a part at a time.
MOST_AT_ONCE = 100


def _doubts(run: Run, changes: list[list[Proposal]]) -> list[str]:
    """Reasons to look twice. None of them rules a change out."""
    doubts = []
    suite = run.suite
    if suite and suite.bot and suite.bot.pk != run.bot_id:
        doubts.append(f"This run was on {run.bot_name}, and the suite’s own bot is {suite.bot.name}.")
    if suite and suite.runs.filter(bot=run.bot_id, replied_at__gt=run.replied_at).exists():
        doubts.append("The suite has a newer run on this bot, which may have answered differently since.")
    if any("simulate" in group[0].result.test["turns"][group[0].turn_number - 1] for group in changes):
        doubts.append("A simulated user did the talking. Check that the new value is not just what it happened to say.")
    for first, *_ in changes:
        old, new = (set(leaves(spec.as_data())) for spec in (first.before, first.after) if spec)
        if any(is_id(value, name) or is_time(value, name) for name, value in new - old):
            return [*doubts, "A new value looks like an id or a time. If it differs next time, the test fails again."]
    return doubts


def _changing(proposals: list[Proposal]) -> list[Proposal]:
    return [proposal for proposal in proposals if proposal.after]


def _revision(proposals: list[Proposal]) -> str:
    return fingerprint([(p.result.pk, p.before.id, p.change) for p in proposals if p.after])


def _preview_or_accept(request: Request, run: Run, failures: list[Failure]) -> HttpResponse:
    parts = Paginator(sorted(failures), MOST_AT_ONCE)
    part = parts.get_page(word(request, "part"))
    proposals = propose(run, part)
    is_post = request.method == "POST"
    is_confirmed = is_post and word(request, "revision") == _revision(proposals)
    if is_confirmed and (made := saving.accept(run, _changing(proposals), request.user)):
        record(Topic.TESTS, "accepted the new value in {} from {}", count(made.size, "condition"), run.named)
        text = f"Accepted the new value in {count(made.size, 'condition')}. This run’s results stay as they were."
        tell(request, text, undo=reverse("undo-acceptance", args=[made.pk]))
        if not part.has_next():
            return HttpResponseClientRefresh()
        part = parts.page(part.next_page_number())
        return _preview(request, run, part, propose(run, part), accepted=made.size)
    return _preview(request, run, part, proposals, conflict=is_post)


def _preview(
    request: Request,
    run: Run,
    part: "Page[Failure]",
    proposals: list[Proposal],
    *,
    conflict: bool = False,
    accepted: int = 0,
) -> HttpResponse:
    changes = alike(_changing(proposals))
    context = {
        "run": run,
        "part": part,
        "accepted": accepted,
        "revision": _revision(proposals),
        "size": sum(map(len, changes)),
        "changes": changes,
        "left": alike(proposal for proposal in proposals if not proposal.after),
        "doubts": _doubts(run, changes) if changes else [],
        "conflict": conflict,
    }
    return render(request, "accepting/preview.html", context, status=CONFLICT if conflict else 200)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def accept_one(request: Request, pk: int, index: int) -> HttpResponse:
    turn = get_object_or_404(TurnResult.objects.select_related("result__run").defer("evidence"), pk=pk)
    if index >= len(turn.verdicts):
        raise Http404
    return _preview_or_accept(request, turn.result.run, [Failure(turn.result_id, pk, turn.position, index)])


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def accept_all(request: Request, pk: int, cause: str) -> HttpResponse:
    run = get_object_or_404(Run.objects.defer("plan"), pk=pk)
    found = causes_of(run).get(cause)
    return _preview_or_accept(request, run, found.failures if found else [])


@allow(post=Role.AUTHOR)
def undo_acceptance(request: Request, pk: int) -> HttpResponse:
    acceptance = get_object_or_404(Acceptance.objects.defer(None), pk=pk)
    restored = saving.undo(acceptance)
    record(Topic.TESTS, "undid the new value in {} from {}", count(restored, "condition"), acceptance.run.named)
    if restored:
        tell(request, f"Gave {count(restored, 'condition')} the old value again.")
    if kept := acceptance.size - restored:
        warn(request, f"Left {count(kept, 'condition')} alone that someone has edited since.")
    return HttpResponseClientRefresh()
