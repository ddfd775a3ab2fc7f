import json

from agents.models import Provider
from runs.models import Run
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.exchange.sample import SAMPLE
from studio.suites.models import Case, Suite, Turn
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo", "kind": "demo"}
HELLO = case("Hello", turn("Hi", {"contains": "rebook"}))
EDITED = case("Hello", turn("Hi", {"contains": "bags"}))


def provider(name, model="m"):
    return {"name": name, "kind": "openai", "url": "http://127.0.0.1:1/v1", "model": model}


def test_the_sample_shows_passes_and_one_readable_failure(command):
    done = command("run", SAMPLE)
    assert "count is 1 (number), not 2 (number)" in done.output
    assert done.output.endswith("5 passed, 1 failed, 0 errors\n")


def test_an_export_imports_into_another_studio_unchanged(command, write):
    command("import", SAMPLE)
    exported = command("export", "Flight support (sample)").output
    Suite.everything.all().delete()
    assert command("import", write(exported)).code == 0
    assert command("export", "Flight support (sample)").output == exported
    assert "5 passed, 1 failed" in command("run", "Flight support (sample)").output


def test_importing_again_makes_no_duplicates(command, write, tmp_path):
    twins = write(suite(DEMO, HELLO, EDITED))
    assert command("import", twins).code == command("import", twins, "--json", tmp_path / "report.json").code == 0
    assert (Suite.objects.count(), Case.objects.count(), Turn.everything.count()) == (1, 2, 2)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report.items() >= {"tests": 2, "turns": 2, "conditions": 2, "skipped": []}.items()


def test_a_dry_run_saves_nothing(command, write):
    assert "Would import 1 test" in command("import", write(suite(DEMO, HELLO)), "--dry-run").output
    assert (Suite.everything.count(), Bot.objects.count()) == (0, 0)


def test_changing_a_test_needs_overwrite_and_without_it_nothing_is_saved(command, write, load):
    load(suite(DEMO, HELLO, case("Not in the file")))
    ids = list(Turn.objects.values_list("pk", "uid", "conditions__uid"))
    changed = write(suite(DEMO, EDITED, case("New")))
    refused = command("import", changed)
    assert (refused.code, Case.objects.count()) == (2, 2)
    assert "+      - contains: bags" in refused.output
    assert command("import", changed, "--overwrite").code == 0
    assert [case.name for case in Case.objects.all()] == ["Hello", "Not in the file", "New"]
    assert "contains: bags" in command("export", "Suite").output
    assert list(Turn.objects.values_list("pk", "uid", "conditions__uid")) == ids


def test_a_change_to_a_shared_script_says_how_many_tests_it_reaches(command, write, load):
    uses = [case(name, turn("Hi", {"script": "S"})) for name in "ab"]
    load(suite(DEMO, *uses, scripts=[{"name": "S", "code": "return True"}]))
    changed = suite(DEMO, name="Other", scripts=[{"name": "S", "code": "return False"}])
    assert "It is used by 2 tests." in command("import", write(changed)).output


def test_true_and_one_are_a_change(command, write, load):
    load(suite(DEMO, case("a", slots={"n": 1})))
    assert command("import", write(suite(DEMO, case("a", slots={"n": True})))).code == 2


def test_ids_carry_a_test_through_renaming_and_reordering(load):
    first, second = turn("one", id="t1"), turn("two", id="t2")
    load(suite(DEMO, case("Old", first, second, id="a"), case("Other", id="b")))
    before = dict(Turn.objects.values_list("user", "pk"))
    load(suite(DEMO, case("Other", id="b"), case("New", second, first, id="a")))
    assert [case.name for case in Case.objects.all()] == ["Other", "New"]
    assert list(Turn.objects.values_list("user", "pk")) == [("two", before["two"]), ("one", before["one"])]


def test_one_bad_file_stops_them_all(command, write):
    assert command("import", write(suite(DEMO, HELLO)), write("suite: [")).code == 2
    assert Suite.everything.count() == 0


def test_import_never_changes_a_bot_a_provider_or_the_default(command, write, load):
    load(suite(DEMO, providers=[provider("First")]))
    changed = suite(DEMO | {"concurrency": 9}, providers=[provider("Second"), provider("First", "other")])
    output = command("import", write(changed), "--overwrite").output
    assert Bot.objects.get().spec.concurrency == 4
    assert [(p.name, p.is_default, p.spec.model) for p in Provider.objects.all()] == [
        ("First", True, "m"),
        ("Second", False, "m"),
    ]
    assert output.count("is left as it is") == 2


def test_a_file_runs_as_written_and_changes_no_saved_test(run, load, command):
    load(suite(DEMO, HELLO))
    before = command("export", "Suite").output
    assert run(suite(DEMO, case("Hello", turn("Hi", {"contains": "never"})))).code == 1
    assert (command("export", "Suite").output, Run.objects.count()) == (before, 1)


def test_what_cannot_be_found_is_named(command):
    for arguments in (("run", "missing.yaml"), ("run", "Missing"), ("export", "Missing"), ("import", "missing.yaml")):
        done = command(*arguments)
        assert (done.code, "issing" in done.output) == (2, True)


def preview(client, path):
    with path.open("rb") as file:
        page = client.post("/import/", {"file": file})
    shown = {"previewed": page.context["digest"], "approval": page.context["report"].approval}
    return page, shown | {"confirm": "1"}


def confirm(client, path, confirmation):
    with path.open("rb") as file:
        return client.post("/import/", confirmation | {"file": file})


def test_the_browser_previews_and_a_confirmation_covers_only_what_was_shown(admin, load, write):
    load(suite(DEMO, HELLO))
    page, confirmation = preview(admin, path := write(suite(DEMO, EDITED)))
    assert "<del>rebook</del><ins>bags</ins>" in page.text
    Turn.objects.update(user="Someone else's edit")
    again = confirm(admin, path, confirmation)
    assert Turn.objects.get().user == "Someone else's edit"
    confirm(admin, path, confirmation | {"approval": again.context["report"].approval})
    assert Turn.objects.get().user == "Hi"


def test_an_author_imports_tests_but_no_bot(sign_in, write):
    author = sign_in(Role.AUTHOR)
    page, confirmation = preview(author, path := write(suite(DEMO, HELLO)))
    confirm(author, path, confirmation)
    assert "Only an admin can add the bot" in page.text
    assert (Case.objects.count(), Bot.objects.count()) == (1, 0)


def test_a_file_that_is_not_the_one_previewed_is_previewed_again(admin, write):
    _, confirmation = preview(admin, write(suite(DEMO, HELLO)))
    assert "nothing was imported" in confirm(admin, write(suite(DEMO, EDITED)), confirmation).text
    assert Case.objects.count() == 0


def test_a_suite_file_that_takes_out_a_condition_says_so(command, write, load):
    load(suite(DEMO, case("Hello", turn("Hi", {"contains": "rebook"}, {"tool": "search"}))))
    assert "Takes out: Turn 1: Tool search is called" in command("import", write(suite(DEMO, HELLO))).output


def test_tests_go_into_the_chosen_suite_which_keeps_its_name(command, write, load):
    load(suite(DEMO, name="Chosen"))
    assert command("import", write(suite(DEMO, HELLO, id="other")), "--suite", "Chosen").code == 0
    assert list(Suite.objects.values_list("name", "cases__name")) == [("Chosen", "Hello")]
