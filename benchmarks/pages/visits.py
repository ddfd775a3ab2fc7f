"""What is asked for: every route of the URL table that reads, its harder variants, and the everyday edits."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.urls import URLPattern, URLResolver, get_resolver, reverse

from agents.models import Provider
from benchmarks.pages.scene import Scene
from conditions.models import Condition
from studio.suites.models import Case

PAGE_MS, IDLE_MS = 100, 5
# Signing in, files to download (the growth part times those), and addresses that are no page.
EXEMPT = {"sign-in", "set-up", "welcome", "forgot-password", "export", "export_suite", "download-run"}
EXEMPT |= {"download_report", "import-template", "api-root"}
# These routes of the API take only a POST.
EXEMPT |= {"import_suites", "start_run", "cancel_run"}
NEEDED_QUERIES = {"new-destination": "?kind=email", "new-provider": "?kind=openai", "new-bot": "?kind=http"}


@dataclass
class Visit:
    name: str
    path: str
    is_htmx: bool = False
    # Gives what to post the nth time.
    form: Callable[[int], dict[str, Any]] | None = None
    goal: int = PAGE_MS
    # Called before each request, and not timed.
    prepare: Callable[[], object] = lambda: None


def _routes(resolver: URLResolver, prefix: str) -> Iterator[tuple[str, URLPattern]]:
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _routes(entry, f"{prefix}{entry.pattern}")
        else:
            yield f"{prefix}{entry.pattern}", entry


def _arguments(s: Scene) -> dict[str, list[Any]]:
    """By a route's name, or else by its address up to the first parameter."""
    return {
        "/runs/": [s.run.pk],
        "result": [s.run.pk, s.failed.result_id],
        "accept-values": [s.run.pk, s.cause],
        "/api/v1/runs/": [s.run.pk],
        "/results/": [s.failed.result_id],
        "/replies/": [s.verdict.turn_id, s.verdict.index],
        "take-back": [s.overruling.turn_id, s.overruling.index],
        "/acceptances/replies/": [s.failed.pk, 0],
        "/talks/": [s.talk.pk, 0],
        "/suites/": [s.suite.pk],
        "/coverage/suites/": [s.suite.pk],
        "/tests/": [s.case.pk],
        "why-flaky": [s.case.pk, s.bot.pk],
        "case-state": [s.case.pk, s.case.changes.latest("pk").pk],
        "/turns/": [s.turn.pk],
        "edit-simulated-turn": [s.simulated_turn.pk],
        "/errands/": [s.errand.pk],
        "/agents/": ["judge", s.judge.pk, 1],
        "/bots/": [s.bot.pk],
        "/coverage/bots/": [s.bot.pk],
        "/coverage/seen/": [s.sighting.pk],
        "/models/": [Provider.objects.get().pk],
        "/schedules/": [s.schedule.pk],
        "/notifications/": [s.destination.pk],
        "/script-access/hosts/": [s.host.pk],
        "/team/": [s.admin.pk + 1],
        "/help/": ["judges"],
    }


def _every_route(scene: Scene) -> Iterator[Visit]:
    known = _arguments(scene)
    for route, entry in _routes(get_resolver(), "/"):
        access = getattr(entry.callback, "access", None)
        if not entry.name or entry.name in EXEMPT or (access and access.get is None):
            continue
        given = known.get(str(entry.name)) or known.get(route.partition("<")[0], [])
        if len(given) < route.count("<"):
            raise LookupError(f"Add what {route} is to be asked about to {__name__}.")
        path = re.sub("<.*?>", "{}", route).format(*given)
        yield Visit(str(entry.name), path + NEEDED_QUERIES.get(str(entry.name), ""))


def _variants(s: Scene) -> Iterator[Visit]:
    run, live, suite = s.run.get_absolute_url(), s.live_run.get_absolute_url(), s.suite.get_absolute_url()
    for name, path in {
        "suites, search": "/?q=city17+question",
        "suites, no match": "/?q=zebra",
        "suite, last page": f"{suite}?page=9999",
        "suite, tag": f"{suite}?tag=shaky",
        "suite, no match": f"{suite}?q=zebra",
        "suite, no match, not ASCII": f"{suite}?q=z%C3%A8bre",
        "suite, long tests": s.special_run.suite.get_absolute_url() if s.special_run.suite else "",
        "suite, long history": s.most_run.get_absolute_url(),
        "case, long history": s.most_run.cases.earliest("position").get_absolute_url(),
        "run, long history": s.most_run.runs.latest("pk").get_absolute_url(),
        "flakiest, long history": reverse("flakiest", args=[s.most_run.pk]),
        "runs, last page": "/runs/?page=9999",
        "runs, no match": "/runs/?q=zebra",
        "run, passed": f"{run}?show=passed&page=2",
        "run, failed": f"{run}?show=failed",
        "run, cause": f"{run}?cause={s.cause}",
        "run, search": f"{run}?q=city17",
        "run, no match": f"{run}?q=zebra",
        "run, live": live,
        "audit, no match": "/audit/?q=zebra",
        "audit, no match, not ASCII": "/audit/?q=z%C3%A8bre",
        "audit, no match by filters": f"/audit/?person={s.admin.pk + 1}&topic=tests&channel=api",
        "audit, no match by day": "/audit/?topic=tests&until=2001-01-01",
        "audit, since": "/audit/?since=2001-01-01",
        "stored-turns, no match": reverse("stored-turns", args=["judge", s.judge.pk]) + "?search=zebra",
        "list_results, last page": f"/api/v1/runs/{s.run.pk}/results?offset={s.run.total - 50}",
        "list_results, failed": f"/api/v1/runs/{s.run.pk}/results?outcome=failed",
    }.items():
        yield Visit(name, path)
    for name, case in s.special.items():
        yield Visit(f"case, {name.lower()}", case.get_absolute_url())
        yield Visit(f"result, {name.lower()}", reverse("result", args=[s.special_run.pk, s.special_results[name]]))
    longest = s.special["100 turns"]
    yield Visit("case, 100 turns, panel", f"{longest.get_absolute_url()}?only=panel", is_htmx=True)
    yield Visit("case-history, 100 turns", reverse("case-history", args=[longest.pk]))
    yield Visit("case-data, many rows", reverse("case-data", args=[s.special["Many rows"].pk]))
    for kind in ("script", "simulator"):
        yield Visit(f"agents, {kind}", reverse("agents", args=[kind]))
        yield Visit(f"agent, {kind}", s.agents[kind].get_absolute_url())
    yield Visit("run, live, poll with news", f"{live}?seen=0", is_htmx=True)
    for name, path in {
        "run": s.poll_of(live),
        "editor": f"{reverse('poll-editor', args=[s.case.pk])}?bot={s.bot.pk}&seen={s.cursor_of(s.case)}",
        "editor, 100 turns": f"{reverse('poll-editor', args=[longest.pk])}?bot={s.bot.pk}&seen={s.cursor_of(longest)}",
        "errand": f"{reverse('errand', args=[s.errand.pk])}?seen=no-worker",
        "runs": s.poll_of("/runs/"),
    }.items():
        yield Visit(f"idle poll of {name}", path, is_htmx=True, goal=IDLE_MS)
    # Last, since it gives the polls news.
    yield Visit("run, not opened before", run, prepare=s.forget_runs)


def _edits(case: Case, label: str) -> Iterator[Visit]:
    """Those that leave the stored replies standing come first, since they have more to draw."""
    *_, moved, turn = case.turns.all()
    condition = turn.conditions.earliest("position")

    def contains(n: int) -> dict[str, Any]:
        return {"kind": "contains", "text": f"flight {n}"}

    def edited(n: int) -> dict[str, Any]:
        return contains(n) | {"condition": condition.pk, "revision": Condition.objects.get(pk=condition.pk).revision}

    def reworded(n: int) -> dict[str, Any]:
        return {"user": f"Can I fly on day {n}?", "base": case.turns.get(pk=turn.pk).user}

    forms: list[tuple[str, str, int, Callable[[int], dict[str, Any]]]] = [
        ("preview a condition", "preview-condition", turn.pk, contains),
        ("edit a condition", "save-condition", turn.pk, edited),
        ("move a condition", "move-condition", condition.pk, lambda n: {"to": (n + 1) % 2}),
        ("add a condition", "save-condition", moved.pk, contains),
        ("edit a turn", "edit-turn", turn.pk, reworded),
        ("move a turn", "move-turn", moved.pk, lambda n: {"to": moved.position + (n + 1) % 2}),
        ("add a turn", "new-turn", case.pk, lambda n: {"user": f"And question {n}?"}),
    ]
    for name, route, pk, form in forms:
        yield Visit(f"{name}{label}", reverse(route, args=[pk]), is_htmx=True, form=form)


def visits(scene: Scene) -> list[Visit]:
    edits = [*_edits(scene.case, ""), *_edits(scene.special["100 turns"], ", 100 turns")]
    return [*_every_route(scene), *_variants(scene), *edits]
