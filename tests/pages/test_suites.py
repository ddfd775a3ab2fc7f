import re

import pytest

from runs.models import Run
from studio.bots.models import Bot
from studio.exchange.loading import case_data
from studio.suites.models import Case, Suite
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo", "kind": "demo"}


@pytest.fixture
def saved(load):
    return load(
        suite(
            DEMO,
            case("Pets", turn("Can my cat come?", {"contains": "8 kg"}), tags=["smoke"], retries=1),
            case("Bags", turn("Add a bag", {"contains": "never"}), tags=["slow"]),
            case("Empty", turn("Hello")),
        )
    )


def pk(name):
    return Case.everything.get(name=name).pk


def undo(client, response):
    client.htmx(re.search(r'hx-post="([^"]+)"[^>]*>Undo', response.text)[1].replace("&amp;", "&"))


def without_ids(data):
    return re.sub(r"'id': '\w+', ", "", str(data))


def test_a_suite_is_created_and_renamed_but_not_to_a_taken_name(admin, saved):
    admin.htmx("/suites/new/", {"name": "Billing"})
    settings = f"/suites/{Suite.objects.get(name='Billing').pk}/settings/"
    assert "Another suite has this name" in admin.htmx(settings, {"name": "Suite"}).text
    admin.htmx(settings, {"name": "Payments"})
    assert [entry.name for entry in Suite.objects.all()] == ["Payments", "Suite"]


def test_a_copy_has_the_same_content_and_its_own_ids(admin, saved):
    admin.post(f"/suites/{saved.pk}/duplicate/")
    original, copy = (list(case_data(entry.cases.all()).values()) for entry in Suite.objects.all())
    assert without_ids(original) == without_ids(copy)
    assert original[0]["id"] != copy[0]["id"]
    admin.post(f"/suites/{saved.pk}/tests/duplicate/", {"case": saved.cases.first().pk})
    assert saved.cases.last().name == "Pets (copy)"


def test_tests_are_moved_and_tagged(admin, saved):
    other = Suite.objects.create(name="Other")
    admin.post(f"/suites/{saved.pk}/tests/tag/", {"case": [pk("Pets"), pk("Bags")], "tags": "smoke, new"})
    admin.post(f"/suites/{saved.pk}/tests/tag/", {"case": pk("Bags"), "tags": "slow", "remove": "1"})
    admin.post(f"/suites/{saved.pk}/tests/move/", {"case": pk("Bags"), "to": other.pk})
    assert [entry.own_data["tags"] for entry in (saved.cases.first(), other.cases.get())] == [["smoke", "new"]] * 2


@pytest.mark.parametrize("words", ["pets", "SMOKE", "cat come"])
def test_search_looks_at_names_tags_and_messages(admin, saved, words):
    for url in ("/", saved.get_absolute_url()):
        page = admin.get(url, {"q": words}).text
        assert (">Pets<" in page, ">Bags<" in page) == (True, False)


def test_deleting_can_be_undone(admin, saved):
    page = admin.post(f"/suites/{saved.pk}/tests/delete/", {"case": [pk("Pets"), pk("Bags")]}, follow=True)
    assert (saved.cases.count(), admin.get(f"/tests/{pk('Pets')}/").status_code) == (1, 404)
    undo(admin, page)
    page = admin.post(f"/suites/{saved.pk}/delete/", follow=True)
    assert admin.get(f"/tests/{pk('Pets')}/").status_code == 404
    undo(admin, page)
    assert Suite.objects.get().cases.count() == 3


def test_settings_are_saved_and_a_second_editor_is_told(admin, saved):
    url = f"/tests/{pk('Pets')}/settings/"
    revision = admin.get(url).context["revision"]
    slots = {"slots-name": ["bags", "code", "zip"], "slots-value": ["2", "007", '"12"']}
    admin.htmx(url, {"revision": revision, "name": "Cats", "keep_going": "on", "retries": "2", **slots})
    assert Case.objects.get(name="Cats").settings == {
        "retries": 2,
        "keep_going": True,
        "slots": {"bags": 2, "code": "007", "zip": "12"},
    }
    late = admin.htmx(url, {"revision": revision, "name": "Dogs"})
    assert (late.status_code, "Cats" in late.text, 'value="Dogs"' in late.text) == (409, True, True)


@pytest.mark.parametrize(
    ("choice", "names"),
    [({}, ["Pets", "Bags", "Empty"]), ({"scope": "tag", "tag": "slow"}, ["Bags"]), ({"scope": "selection"}, ["Pets"])],
)
def test_a_suite_a_tag_or_a_selection_runs_against_the_chosen_bot(admin, saved, choice, names):
    other = Bot()
    other.store(DEMO | {"name": "Other"}, {})
    admin.post(f"/suites/{saved.pk}/run/", {"bot": other.pk, "case": pk("Pets"), **choice})
    run = Run.objects.get()
    assert (run.bot_name, [result.name for result in run.results.all()]) == ("Other", names)


def test_failures_come_first_and_can_be_run_again_and_runs_can_be_filtered(admin, saved, work):
    admin.post(f"/suites/{saved.pk}/run/")
    work()
    run = Run.objects.get()
    page = admin.get(run.get_absolute_url())
    assert [(group.key, group.results[0].name) for group in page.context["groups"]] == [
        ("failed", "Bags"),
        ("error", "Empty"),
        ("passed", "Pets"),
    ]
    assert page.context["result"].name == "Bags"
    assert admin.get(run.get_absolute_url(), {"q": "small dogs"}).context["result"].name == "Pets"
    assert admin.get(run.get_absolute_url(), {"seen": run.revision}).status_code == 204

    admin.htmx(f"/runs/{run.pk}/again/")
    again = Run.objects.first()
    assert [result.name for result in again.results.all()] == ["Bags", "Empty"]
    for filters, found in (({"outcome": "failed"}, [run]), ({"outcome": "running"}, [again]), ({"bot": 999}, [])):
        assert list(admin.get("/runs/", filters).context["page"]) == found


def test_pages_make_no_more_queries_for_more_tests(admin, load, work, django_assert_max_num_queries):
    turns = [turn("Hello", {"contains": "rebook"}, {"button": "Add a bag"})] * 20
    saved = load(suite(DEMO, *(case(str(n), *turns, tags=[str(n)]) for n in range(20))))
    admin.post(f"/suites/{saved.pk}/run/")
    work()
    for page in ("/", "/runs/", saved, saved.cases.first(), Run.objects.get()):
        with django_assert_max_num_queries(25):
            assert admin.get(page if isinstance(page, str) else page.get_absolute_url()).status_code == 200


@pytest.mark.parametrize("edit", ["message", "condition", "bot", "judge"])
def test_the_list_of_tests_marks_a_result_that_an_edit_has_overtaken(admin, load, run, edit):
    def document(user="Hello", text="rebook", instructions="Kind?", **more):
        test = case("a", turn(user, {"contains": text}, {"judge": "Tone"}), id="a") | more
        return suite(DEMO, test, judges=[{"name": "Tone", "instructions": instructions}])

    saved = load(document())
    run(saved="Suite")
    load(document(name="Renamed", tags=["new"]))
    assert "Out of date" not in admin.get(saved.get_absolute_url()).text
    if edit == "bot":
        saved.bot.store(DEMO | {"timeout": 5}, {})
    else:
        load(document(**{{"message": "user", "condition": "text", "judge": "instructions"}[edit]: "Other"}))
    assert "Out of date" in admin.get(saved.get_absolute_url()).text


def test_the_second_to_change_the_settings_of_a_suite_or_turn_is_told(admin, saved):
    first = saved.cases.first().turns.get()
    for url, theirs, mine, shown in (
        (f"/suites/{saved.pk}/settings/", {"name": "Theirs", "bot": saved.bot_id}, {"name": "Mine"}, "Demo"),
        (f"/turns/{first.pk}/settings/", {"retries": 3}, {"retries": 5}, "3"),
    ):
        opened = {"revision": admin.get(url).context["revision"]}
        admin.htmx(url, opened | theirs)
        late = admin.htmx(url, opened | mine)
        assert (late.status_code, f"<dd>{shown}</dd>" in late.text) == (409, True)
        assert admin.htmx(url, {"revision": late.context["revision"]} | mine).status_code == 200
    assert (Suite.objects.get().name, saved.cases.first().turns.get().settings) == ("Mine", {"retries": 5})


@pytest.mark.parametrize("words", ["über", "ПРИВЕТ", "(été)", "ärger"])
def test_search_ignores_case_in_any_alphabet(admin, load, words):
    load(suite(DEMO, case("Über", turn("Привет"), tags=["(ÉTÉ)"]), name="Ärger"))
    assert "Nothing matches" not in admin.get("/", {"q": words}).text
