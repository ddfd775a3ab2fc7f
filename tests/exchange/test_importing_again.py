import pytest

from conditions.models import Condition
from studio.accounts.models import Role
from studio.exchange.loading import suite_document
from studio.suites.models import Case, Suite, Turn

FIRST = "Test,User,Contains,Mood\nA,Hi,one,calm\n,Ho,two,\n"


def held():
    tests = suite_document(Suite.objects.get()).tests
    return [(t.name, [(turn.user, [c.contains for c in turn.conditions]) for turn in t.turns]) for t in tests]


@pytest.fixture
def edited(bring):
    """Renamed, with a setting, a condition and a turn of its own."""
    bring(FIRST)
    case = Case.objects.get()
    case.name, case.settings["retries"] = "Renamed", 2
    case.save()
    Condition.objects.create(turn=case.turns.get(user="Ho"), position=1, kind="contains", settings={"contains": "own"})
    Turn.objects.create(case=case, position=2, user="Bye")
    return case


def test_the_same_file_again_leaves_an_edited_test_as_it_is(bring, edited):
    before = held()
    done = bring(FIRST, "--overwrite")
    assert "Edits made in the studio are kept in 1 test." in done.output
    assert ("(0 new, 0 changed)" in done.output, held()) == (True, before)


def test_a_changed_file_replaces_its_own_conditions_and_keeps_those_of_the_studio(bring, edited):
    changed = FIRST.replace("Ho,two", "Reworded,three")
    refused = bring(changed)
    assert (refused.code, refused.output.count("Takes out")) == (2, 1)
    assert "Takes out: Turn 2: Reply contains two" in refused.output
    assert bring(changed, "--overwrite").code == 0
    assert held() == [("Renamed", [("Hi", ["one"]), ("Reworded", ["three", "own"]), ("Bye", [])])]
    assert Case.objects.get().settings["retries"] == 2


def test_a_condition_of_the_studio_that_goes_with_its_turn_is_named(bring, edited):
    assert "Takes out: Turn 2: Reply contains own" in bring(FIRST.replace(",Ho,two,\n", "")).output


def test_tests_that_share_a_name_find_their_own_again(bring):
    bring("Test,User\nA,1\nB,2\nA,3\n")
    assert "(0 new, 0 changed)" in bring("Test,User\nA,3\nB,2\n").output
    assert "(1 new, 0 changed)" in bring("Test,User\nA,1\nB,2\nA,3\nB,4\n").output


def test_two_files_with_one_test_name_give_two_tests_once(command, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"Test,User\nSame,{name}\n")
    for _ in range(2):
        assert command("import", tmp_path / "a.csv", tmp_path / "b.csv", "--suite", "Both").code == 0
    assert held() == [("Same", [("a", [])]), ("Same", [("b", [])])]


def test_the_list_of_lost_checks_travels_in_the_suite_file_and_stays_until_it_is_dismissed(
    bring, command, admin, sign_in
):
    bring(FIRST)
    exported = command("export", "tests").output
    Suite.everything.all().delete()
    bring(exported, name="suite.yaml")
    bring(FIRST)
    url = Case.objects.get().get_absolute_url()
    assert sign_in(Role.VIEWER).htmx(f"{url}dismiss-lost/").status_code == 403
    assert "“Mood” was not understood" in admin.get(url).text
    assert "Mood" not in admin.htmx(f"{url}dismiss-lost/").text
    assert bring(FIRST.replace("two", "three"), "--overwrite").code == 0
    assert "Mood" not in admin.get(url).text


def test_a_condition_added_to_a_greeting_stays_when_the_file_changes(bring):
    text = "Test,User,Contains\nA,,Welcome\n,Hi,one\n"
    bring(text)
    Condition.objects.create(turn=Turn.objects.get(user=""), position=1, kind="contains", settings={"contains": "own"})
    assert bring(text.replace("one", "two"), "--overwrite").code == 0
    assert held() == [("A", [("", ["Welcome", "own"]), ("Hi", ["two"])])]


def test_rows_added_in_the_studio_keep_a_column_called_id(bring, edited):
    edited.settings["rows"] = rows = [{"_id": "first", "id": "order 7", "city": "Oslo"}]
    edited.save()
    assert bring(FIRST.replace("two", "three"), "--overwrite").code == 0
    assert Case.objects.get().settings["rows"] == rows


def test_the_preview_names_the_rows_that_would_go(bring):
    text = "{suite: S, tests: [{name: A, rows: [{city: Oslo}, {city: Lima}], turns: [{user: Hi}]}]}"
    bring(text, name="s.yaml")
    output = bring(text.replace("Oslo}, {city: Lima", "Oslo, more: 1"), name="s.yaml").output
    assert (output.count("Takes out"), "Takes out: Row 2: Lima" in output) == (1, True)
