import pytest

from conditions.kinds import read_condition
from conditions.models import Condition
from runs.accepting import views
from runs.comparison.causes import causes_of
from runs.models import Acceptance, Result, Run, TurnResult
from studio.bots.models import Bot
from studio.suites.models import Case, Turn
from tests.support.changing import calls, in_turn
from tests.support.model import model_handler
from tests.support.pages import words
from tests.support.simulation import FACTS, from_its_prompt, order_bot, simulated, with_simulator
from tests.support.suites import case, suite, turn

FEE = {"slot": "fee", "value": 30}


def fee(value):
    return {"slots": {"fee": value}}


def saved():
    return [condition.settings for condition in Condition.objects.order_by("pk")]


def edit(condition, data):
    condition.take(read_condition(data), {})
    condition.save()


def one(run):
    return f"/acceptances/replies/{TurnResult.objects.filter(result__run=run, outcome='failed').first().pk}/0/"


def group(run):
    return f"/runs/{run.pk}/accept/{next(iter(causes_of(run)))}/"


def accept(client, url):
    """Opens the preview and confirms it. Returns the preview's words."""
    preview = client.get(url)
    client.htmx(url, {"revision": preview.context["revision"]})
    return words(preview)


@pytest.fixture
def failing(load, bot):
    def play(says, *conditions, names="a", **settings):
        load(suite(bot.server, *(case(name, turn(name, *(conditions or [FEE])), **settings) for name in names)))
        return bot.play(says)

    return play


def test_a_preview_saves_nothing_and_accepting_leaves_the_run_as_it_was(admin, bot, failing):
    run = failing(fee(35))
    stored = list(Result.objects.values()), list(TurnResult.objects.values())
    assert one(run) in admin.get(run.get_absolute_url()).text
    assert "Before Slot fee equals 30 After Slot fee equals 35" in words(admin.get(one(run)), " ")
    assert saved() == [FEE]
    accept(admin, one(run))
    assert saved() == [FEE | {"value": 35}]
    assert (list(Result.objects.values()), list(TurnResult.objects.values())) == stored
    assert "Test admin accepted a new value" in words(admin.get(run.get_absolute_url()))
    assert bot.play().outcome == "passed"


def test_each_test_of_a_group_takes_its_own_value_and_undo_spares_a_later_edit(admin, failing):
    run = failing(lambda name: fee({"c": 40, "d": None}.get(name, 35)), names="abcd")
    preview = accept(admin, group(run))
    assert "Update 3 conditions" in preview
    assert "Left alone The slot has no value now" in preview
    assert [settings["value"] for settings in saved()] == [35, 35, 40, 30]
    edit(Condition.objects.order_by("pk")[1], FEE | {"value": 99})
    undo = f"/acceptances/{Acceptance.objects.get().pk}/undo/"
    admin.htmx(undo)
    assert [settings["value"] for settings in saved()] == [30, 99, 30, 30]
    assert "Left 1 condition alone" in words(admin.get(run.get_absolute_url()))
    assert admin.htmx(undo).status_code == 404


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda: edit(Condition.objects.get(), FEE | {"value": 31}), "changed since the run"),
        (lambda: Condition.objects.get().discard(), "deleted or moved"),
        (lambda: Turn.objects.get().discard(), "deleted or moved"),
        (lambda: Case.objects.get().discard(), "test has been deleted"),
        (lambda: Turn.objects.update(user="Other"), "edited since the run"),
    ],
)
def test_an_edit_since_the_run_or_since_the_preview_is_not_overwritten(admin, failing, change, reason):
    url = one(failing(fee(35)))
    revision = admin.get(url).context["revision"]
    change()
    answer = admin.htmx(url, {"revision": revision})
    assert (answer.status_code, reason in words(answer)) == (409, True)
    assert Condition.everything.get().settings["value"] != 35


@pytest.mark.parametrize(
    "condition", [{"slot": "fee", "value": 35, "negate": True}, FEE | {"match": "less"}, {"contains": "30"}]
)
def test_a_condition_with_no_single_expected_value_is_not_offered_one(admin, failing, condition):
    run = failing(fee(35), condition)
    assert "Accept the new value" not in admin.get(run.get_absolute_url()).text
    assert "no single expected value" in accept(admin, one(run))
    assert saved() == [condition]


@pytest.mark.parametrize("settings", [{"repeat": 2}, {"retries": 1}])
@pytest.mark.parametrize(("second", "value"), [(35, 35), (36, 30), (30, 30)])
def test_repeats_and_attempts_must_agree(admin, failing, settings, second, value):
    preview = accept(admin, one(failing(in_turn(fee(35), fee(second)), **settings)))
    assert (saved()[0]["value"], "disagree" in preview) == (value, value == 30)


def test_a_run_of_a_file_changes_no_saved_test(admin, bot, load):
    document = suite(bot.server, case("a", turn("a", FEE | {"id": "c"}, id="t"), id="a"))
    load(document)
    assert "came from a file" in accept(admin, one(bot.play(fee(35), document)))
    assert saved() == [FEE]


def test_a_masked_reply_gives_no_value(admin, bot, load):
    load(suite(bot.server, case("a", turn("a", FEE))))
    saved_bot = Bot.objects.get()
    saved_bot.store(saved_bot.settings, {"header:X-Key": "sesame-open-123"})
    assert "A secret or a broken character" in accept(admin, one(bot.play(fee("sesame-open-123"))))
    assert saved() == [FEE]


def test_the_preview_warns_of_an_id_and_of_a_newer_run(admin, bot, failing):
    run = failing(fee("BK-40112"))
    assert "newer run" not in words(admin.get(one(run)))
    bot.play()
    preview = words(admin.get(one(run)))
    assert "looks like an id" in preview
    assert "newer run" in preview


ROWS = [{"city": "Oslo"}, {"city": "Lima"}]


@pytest.mark.parametrize(("in_lima", "bags", "said"), [(2, 2, "Update 1 condition"), (1, 1, "rows disagree")])
def test_rows_share_one_change_that_keeps_their_placeholder(admin, bot, load, in_lima, bags, said):
    condition = {"tool": "book", "arguments": {"to": "{{ city }}", "bags": 1}}
    load(suite(bot.server, case("a", turn("{{ city }}", condition), rows=ROWS)))
    run = bot.play(lambda city: calls(("book", {"to": city, "bags": in_lima if city == "Lima" else 2})))
    assert said in accept(admin, one(run))
    assert saved()[0]["arguments"] == {"to": "{{ city }}", "bags": bags}


def test_a_run_of_only_some_rows_changes_nothing(admin, bot, load, work):
    load(suite(bot.server, case("a", turn("{{ city }}", FEE), rows=ROWS)))
    admin.htmx(f"/runs/{bot.play(lambda city: fee(35 if city == 'Oslo' else 30)).pk}/again/")
    work()
    assert "did not play today’s rows" in accept(admin, one(Run.objects.first()))
    assert saved() == [FEE]


@pytest.mark.parametrize(
    ("condition", "max_turns", "change"),
    [
        ({"slot": "city", "value": "Lima"}, 10, {"value": "Oslo"}),
        ({"exact": "Ordered."}, 10, {"exact": "Your order is placed."}),
        ({"tool": "place_order", "arguments": {"city": "Lima"}}, 10, {"arguments": {"city": "Oslo"}}),
        ({"exact": "Ordered.", "when": "every"}, 10, {}),
        ({"exact": "Ordered."}, 2, {}),
    ],
)
def test_a_simulated_turn_takes_a_value_only_from_a_whole_exchange(
    admin, bot, load, serve, condition, max_turns, change
):
    test = case("a", simulated(condition, facts=FACTS, max_turns=max_turns))
    load(with_simulator(serve(order_bot()), serve(model_handler(from_its_prompt)), test))
    accept(admin, one(bot.play()))
    assert saved() == [condition | change]
    assert bot.play().outcome == ("passed" if change else "failed")


def test_a_large_group_is_accepted_a_part_at_a_time(admin, failing, monkeypatch):
    monkeypatch.setattr(views, "MOST_AT_ONCE", 2)
    url = group(failing(fee(35), names="abc"))
    second = admin.htmx(url, {"revision": admin.get(url).context["revision"]})
    assert ("Part 2 of 2" in words(second), [settings["value"] for settings in saved()]) == (True, [35, 35, 30])
    assert "is saved, with 2 conditions updated" in words(second)
    admin.htmx(url, {"revision": second.context["revision"], "part": 2})
    assert saved() == [FEE | {"value": 35}] * 3


@pytest.mark.parametrize(("new", "is_told"), [("30", True), (35, False)])
def test_the_preview_says_when_a_values_type_changes(failing, admin, new, is_told):
    assert ("It was number" in accept(admin, one(failing(fee(new))))) == is_told
    assert saved() == [FEE | {"value": new}]
