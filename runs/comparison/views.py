from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.comparison.baselines import choose, pin, why_no_baseline
from runs.comparison.spending import shares_of
from runs.models import Run
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.routes import path_to
from studio.lib.web import Request, go, number, tell, warn, word


@allow(post=Role.AUTHOR)
def baseline(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    if word(request, "unpin"):
        Run.objects.filter(pk=pk).update(is_baseline=False)
        record(Topic.RUNS, "unpinned the baseline, {}", run.named)
        tell(request, f"Run {pk} is no longer the baseline.")
    elif refusal := why_no_baseline(run):
        warn(request, refusal)
    else:
        pin(run)
        record(Topic.RUNS, "made {} the baseline of {}", run.named, run.suite_name)
        tell(request, f"Later runs of this suite on {run.bot_name} are now compared with run {pk}.")
    compared = number(request, "compare")
    return go(request, run.get_absolute_url() + (f"?compare={compared}" if compared else ""))


@allow(get=Role.VIEWER)
def others(request: Request, pk: int) -> HttpResponse:
    """The runs that the Compare menu offers, once it is opened."""
    run = get_object_or_404(Run.objects.defer("plan"), pk=pk)
    choice, result = choose(run, word(request, "compare"), number(request, "compare")), number(request, "result")
    page_url = path_to("result", pk, result) if result else run.get_absolute_url()
    return render(request, "comparison/others.html", {"choice": choice, "page_url": page_url})


@allow(get=Role.VIEWER)
def spending(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    other = Run.objects.filter(pk=number(request, "compare") or 0).defer("plan").first()
    return render(request, "comparison/spending.html", {"run": run, "other": other, "shares": shares_of(run)})
