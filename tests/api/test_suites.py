import json

from django.core.files.uploadedfile import SimpleUploadedFile

from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.suites.models import Case, Suite
from tests.api.conftest import mixed, start
from tests.support.suites import bot_data, case, suite, turn


def upload(client, document, query="", name="suite.json"):
    content = document if isinstance(document, bytes) else json.dumps(document).encode()
    return client.post(f"/api/v1/imports?{query}", {"files": [SimpleUploadedFile(name, content)]})


def test_suites_are_listed_in_pages(author, load, bot):
    for name in "CAB":
        load(mixed(bot, name=name))
    Case.objects.filter(suite__name="B").first().delete()
    first = author.get("/api/v1/suites?limit=2").json()
    assert [(s["name"], s["tests"], s["bot"]) for s in first["items"]] == [("A", 3, "Bot"), ("B", 2, "Bot")]
    last = author.get(f"/api/v1/suites?limit=2&offset={first['next_offset']}").json()
    assert ([s["name"] for s in last["items"]], last["count"], last["next_offset"]) == (["C"], 3, None)


def test_an_export_is_the_commands_and_imports_again_without_a_change(author, saved, command):
    exported = author.get(f"/api/v1/suites/{saved.uid}/export")
    assert exported.text == command("export", "Suite").output
    report = upload(author, exported.content, name="suite.yaml").json()
    assert (report["saved"], report["tests"], report["added"], report["changed"]) == (True, 3, [], [])


def test_a_dry_run_saves_nothing(author, bot):
    report = upload(author, mixed(bot), "dry_run=true").json()
    assert (report["saved"], report["tests"], Suite.objects.count()) == (False, 3, 0)


def test_changing_a_test_takes_overwrite(author, saved, bot):
    changed = suite(bot, case("Passes", turn("Other words", {"contains": "Other"})))
    refused = upload(author, changed)
    assert (refused.status_code, [change["name"] for change in refused.json()["changed"]]) == (409, ["Passes"])
    assert "overwrite=true" in refused.json()["detail"]
    assert saved.cases.get(name="Passes").turns.get().user == "Hi"
    assert upload(author, changed, "overwrite=true").json()["saved"]
    assert saved.cases.get(name="Passes").turns.get().user == "Other words"


def test_a_spreadsheet_is_read_with_the_commands_options(author):
    content = "Fall;Frage;Antwort\nGruss;Привет;Hallo\n".encode("koi8-r")
    columns = "column=Fall=test&column=Frage=user&column=Antwort=contains"
    report = upload(author, content, f"suite=Sheet&encoding=koi8-r&{columns}", "cases.csv").json()
    assert (report["tests"], report["conditions"]) == (1, 1)
    assert Case.objects.get(suite__name="Sheet").turns.get().user == "Привет"
    for query, cause in (("column=Frage", "NAME=USE"), ("encoding=none", "not an encoding")):
        assert cause in upload(author, content, query, "cases.csv").json()["detail"]


def test_a_faulty_file_is_refused_with_its_line(author):
    refused = upload(author, b"suite: S\ntests:\n  - name: A\n    turnz: []\n", name="s.yaml")
    assert refused.status_code == 422
    assert refused.json()["detail"].startswith("s.yaml, line 4")


def test_only_an_admins_token_adds_a_bot(author, bot):
    assert "Only an admin" in upload(author, mixed(bot)).json()["skipped"][0]["reason"]
    assert not Bot.objects.exists()


def test_the_servers_environment_is_never_read(program, bot, work, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", "the-servers-own")
    admin = program(Role.ADMIN)
    upload(admin, mixed(bot_data(bot, headers_env={"X-Key": "SERVER_KEY"})))
    start(admin)
    start(admin, bot_url=f"{bot.url}/other")
    work()
    assert len(bot.received) >= 4
    assert not any("X-Key" in received.headers for received in bot.received)
