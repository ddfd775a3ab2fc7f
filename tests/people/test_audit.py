import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.http import HttpResponse
from django.urls import include, path
from django.utils import timezone

from agents.models import Agent
from runs.models import Run
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.audit.recording import system_account
from studio.accounts.models import AuditEntry, Role
from studio.bots.models import Bot
from studio.suites.models import Suite
from tests.people.conftest import edit, trail, try_password
from tests.support.browser import PASSWORD
from tests.support.suites import case, suite, turn

DOCUMENT = suite({"name": "Demo", "kind": "demo"}, case("Greet", turn("Hello", {"contains": "e"})))


@allow(post=Role.AUTHOR)
@transaction.atomic
def silent_view(request, pk, word):
    if "look" not in request.POST:
        Suite.objects.create(name="Made in silence")
    transaction.set_rollback("preview" in request.POST)
    return HttpResponse()


urlpatterns = [path("silent/<int:pk>/<word>/", silent_view, name="polish-suite"), path("", include("studio.urls"))]


@pytest.mark.urls(__name__)
def test_a_route_that_writes_is_recorded_even_if_it_says_nothing(author):
    for nothing_kept in ("look", "preview"):
        author.post("/silent/7/hush/", {nothing_kept: "1"})
    assert trail() == []
    author.post("/silent/7/hush/?key=hush", {"password": "hush"})
    assert trail() == ["Test author used “Polish suite”, number 7"]


def test_runs_are_recorded_from_the_browser_the_api_and_the_command_line(load, run, author, program):
    saved = load(DOCUMENT)
    author.post(f"/suites/{saved.pk}/run/")
    program(Role.ADMIN).post("/api/v1/runs", {"suite": "Suite"}, "application/json")
    run(saved="Suite")
    entries = AuditEntry.objects.filter(topic=Topic.RUNS)
    assert [(entry.who, entry.channel) for entry in entries] == [
        (system_account(), "command"),
        ("Test admin", "api"),
        ("Test author", "browser"),
    ]
    for entry, started in zip(entries, Run.objects.all(), strict=True):
        assert entry.text == f"started run {started.pk} of Suite on Demo (Whole suite)"
        assert [url for _, url in entry.pieces if url] == [started.get_absolute_url(), saved.get_absolute_url()]


def test_an_import_is_recorded_and_its_preview_is_not(command, write):
    command("import", write(DOCUMENT), "--dry-run")
    assert trail() == []
    command("import", write(DOCUMENT))
    assert set(trail()) == {
        f"{system_account()} added the bot Demo by an import",
        f"{system_account()} imported suite.json into Suite",
        f"{system_account()} added the test Greet to Suite",
    }


def test_a_sitting_at_a_draft_is_one_entry(author):
    author.post("/agents/judge/new/")
    url = f"/agents/judge/{Agent.objects.get().pk}/"

    def type_in(text):
        revision = re.search(r'name="revision"[^>]* value="(\w+)"', author.get(url).text)[1]
        author.htmx(f"{url}draft/", {"name": "New judge", "instructions": text, "revision": revision})

    type_in("Is")
    type_in("Is it")
    AuditEntry.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    type_in("Is it kind?")
    assert trail()[1:] == ["Test author edited the draft of the judge New judge"] * 2


def test_no_secret_gets_into_the_trail(admin, author, run, serve):
    address = serve(lambda received: {"replies": ["Hello"]}).url.replace("://", "://user:hush1@") + "/chat?key=hush2"
    headers = {"secret_headers-name": "X-Key", "secret_headers-value": "hush3"}
    fields = {"kind": "http", "name": "Guarded", "url": address, "concurrency": 1, "timeout": 5, **headers}
    assert admin.post("/bots/new/?kind=http", fields).status_code == 302
    admin.htmx("/bots/new/try/?kind=http", fields | {"name": "Unsaved"})
    admin.post("/script-access/hosts/new/", {"host": "127.0.0.1:9", **headers})
    token = re.search(r"turnproof_\w{48}", admin.htmx("/tokens/", {"name": "Nightly"}).text)[0]
    run({key: value for key, value in DOCUMENT.items() if key != "bot"}, "--bot-url", address)
    try_password(author.user)
    assert "Test admin added the bot Guarded and its secrets" in trail()
    assert len(trail()) == 6
    assert not re.search(f"hush|{token}|{PASSWORD}", str(list(AuditEntry.objects.values())))


def test_entries_outlive_their_person_and_their_thing_and_names_stay_text(admin, sign_in, load):
    load(DOCUMENT)
    leaver = sign_in(Role.ADMIN)
    edit(admin, leaver.user, name="<b>{0} Leaver")
    leaver.post(f"/bots/{Bot.objects.get().pk}/delete/")
    admin.post(f"/team/{leaver.user.pk}/delete/")
    assert "<b>{0} Leaver deleted the bot Demo" in trail()
    page = admin.get("/audit/?q=leaver+BOT").text
    assert ("&lt;b&gt;{0} Leaver" in page, page.count("<time")) == (True, 1)


def test_the_trail_is_filtered_and_paged(admin, author):
    for number in range(60):
        record(Topic.RUNS if number % 10 else Topic.TESTS, "did {}", number, by=author.user if number < 3 else None)

    def shown(query):
        return [int(entry.text.split()[1]) for entry in admin.get(f"/audit/{query}").context["entries"]]

    assert shown("") == list(range(59, 9, -1))
    older = re.search(r'href="([^"]+)">Older', admin.get("/audit/?topic=runs").text)[1]
    assert shown(older.replace("&amp;", "&")) == [4, 3, 2, 1]
    assert shown(f"?person={author.user.pk}&topic=runs") == [2, 1]
    today = timezone.now().date()
    assert len(shown(f"?since={today}&until={today}&channel=command")) == 50
    assert shown(f"?until={today - timedelta(days=1)}") == shown("?channel=api") == shown("?since=soon") == []
