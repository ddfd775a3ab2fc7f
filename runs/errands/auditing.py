from typing import Any

from agents.models import Agent
from runs.engine.plan import Plan
from studio.accounts.audit import Topic, record
from studio.bots.models import Bot
from studio.lib.web import Request
from studio.suites.models import Case

_DEEDS = {
    "check_version": "checked a version of {} against its reviews",
    "diagnose": "asked why {} is flaky",
    "fetch_names": "fetched the names that {} has",
    "make_specific": "asked a model to make {} more specific",
    "preview_edit": "previewed an edit of {}",
    "read_old_runs": "had the old runs of {} read for coverage",
    "reword": "asked a model to reword a message in {}",
    "suggest_criteria": "asked a model to suggest conditions for {}",
    "talk": "talked to the bot in {}",
    "try_agent": "tried {}",
    "try_bot": "tested the connection to the bot {}",
    "try_provider": "tested the connection to the model {}",
    "try_simulator": "tried {}",
}


def _subject(request: Request, plan: Plan) -> Any:
    """What the page is about, by its address."""
    assert request.resolver_match is not None
    section, pk = request.path.split("/")[1], request.resolver_match.kwargs.get("pk", 0)
    saved = {"agents": Agent.objects.filter(pk=pk), "tests": Case.objects.filter(pk=pk)}
    saved["turns"] = Case.objects.filter(turns=pk)
    saved["coverage"] = Bot.objects.filter(pk=pk)
    if section in saved and (found := saved[section].first()):
        return found
    return plan.bot.name if plan.bot else plan.default_provider or "the studio"


def record_errand(request: Request, kind: str, plan: Plan) -> None:
    deed = _DEEDS.get(kind) or f"used “{kind.replace('_', ' ').capitalize()}” on {{}}"
    record(Topic.RUNS, deed, _subject(request, plan), often=True)
