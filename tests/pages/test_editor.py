import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conditions.kinds import KINDS, read_condition
from conditions.models import Condition
from conditions.offers import wordings
from runs.latest import Latest
from runs.models import Talk
from studio.bots.models import Bot
from studio.lib.conversation import Reply
from studio.lib.forms import RowsField, form_beside
from studio.suites.models import Case, Turn
from tests.support.model import model_handler, provider_data, verdict
from tests.support.pages import words
from tests.support.suites import bot_data, case, messages_by_session, suite, turn


@pytest.fixture
def edited(load, bot):
    return load(suite(bot, case("a", turn("one", {"contains": "one"}), turn("two")))).cases.get()


@pytest.fixture
def first(edited):
    return edited.turns.first()


def steps():
    return Latest(Case.objects.get(), Bot.objects.get()).steps()


def added(first):
    return {key: value for key, value in first.conditions.last().data.items() if key != "id"}


@pytest.mark.parametrize(
    ("fields", "condition"),
    [
        ({"kind": "exact", "text": " a\r\nb ", "trim": "on"}, {"exact": " a\nb ", "trim": True}),
        ({"kind": "exact", "text": ""}, {"exact": ""}),
        ({"kind": "contains", "text": "{{ a }}", "negate": "True"}, {"contains": "{{ a }}", "negate": True}),
        ({"kind": "semantic", "text": "Polite?"}, {"semantic": "Polite?"}),
        ({"kind": "slot", "slot": "s", "test": "equals", "value": "4"}, {"slot": "s", "value": "4"}),
        ({"kind": "slot", "slot": "s", "test": "equals", "value": "4", "as_json": "on"}, {"slot": "s", "value": 4}),
        ({"kind": "slot", "slot": "s", "test": "set", "value": "left over"}, {"slot": "s"}),
        ({"kind": "slot", "slot": "s", "test": "unset"}, {"slot": "s", "value": None}),
        ({"kind": "tool", "tool": "t", "rows-name": "a", "rows-value": "1"}, {"tool": "t", "arguments": {"a": "1"}}),
        ({"kind": "tool", "tool": "t", "entry": "json", "json": '{"a": [1]}'}, {"tool": "t", "arguments": {"a": [1]}}),
        ({"kind": "tool", "tool": "t", "times": "0"}, {"tool": "t", "times": 0}),
        ({"kind": "max_seconds", "max_seconds": "1.5"}, {"max_seconds": 1.5}),
    ],
)
def test_a_form_makes_the_condition_that_a_file_would(admin, first, fields, condition):
    assert admin.htmx(f"/turns/{first.pk}/conditions/save/", fields).status_code == 200
    assert json.dumps(added(first)) == json.dumps(condition)


@pytest.mark.parametrize(
    "condition",
    [
        {"contains": "\n a ", "any_message": True, "negate": True},
        {"slot": "s", "value": 4, "this_turn": True},
        {"slot": "s", "value": ""},
        {"slot": "s", "value": False, "negate": True},
        {"slot": "s", "match": "less", "value": "3"},
        {"tool": "t", "arguments": {"n": 1, "b": True, "s": "1", "e": ""}, "times": 2, "before": "u"},
        {"tool": "t", "arguments": {"n": None, "o": {"a": 1}}, "exact_arguments": True},
        {"event": "e", "type": "flow"},
        {"button": "Go ", "ignore_case": True},
        {"button": "G", "match": "regex", "payload": "/go", "position": 2, "message": 1, "or_payload": True},
        {"regex": "a", "message": 2, "plain_text": True, "allow_silence": True},
        {"exact": "a", "unsplit": True},
        {"slot": "s", "value": "4", "this_turn": True, "last_value": True, "with_opening": True, "same_type": True},
        {"event": "e", "or_names": ["f", "g"], "after": ["slot s"], "details": {"n": "1", "l": ["a"]}},
        {"event": "e", "min_confidence": 0.5, "with_opening": True},
    ],
)
def test_opening_a_condition_and_saving_it_changes_nothing(admin, first, condition):
    admin.htmx(f"/turns/{first.pk}/conditions/offer/", {"offer": json.dumps(condition)})
    stored = first.conditions.last()
    fields = {"kind": stored.kind, "condition": stored.pk, "revision": stored.revision}
    for field in form_beside(type(stored.spec))(saved=stored.spec):
        if isinstance(field.field, RowsField):
            rows = field.value() or [("", "")]
            fields[f"{field.name}-name"], fields[f"{field.name}-value"] = zip(*rows, strict=True)
        elif field.value() is not None:
            fields[field.name] = field.value()
    assert admin.htmx(f"/turns/{first.pk}/conditions/save/", fields).status_code == 200
    assert json.dumps(added(first)) == json.dumps(read_condition(condition).as_data())


@pytest.mark.parametrize("kind", [key for key, kind in KINDS.items() if kind.plain])
def test_each_kind_has_a_form(admin, first, kind):
    assert f'value="{kind}" selected' in admin.htmx(f"/turns/{first.pk}/conditions/form/", {"kind": kind}).text


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"kind": "regex", "text": "(unclosed"}, "text"),
        ({"kind": "contains", "text": ""}, "text"),
        ({"kind": "tool", "tool": "t", "entry": "json", "json": "{unclosed"}, "json"),
        ({"kind": "tool", "tool": "t", "entry": "json", "json": "[1]"}, "json"),
        ({"kind": "slot", "slot": "s", "test": "greater", "value": "many"}, "value"),
        ({"kind": "slot", "slot": "s", "test": "equals", "value": "{unclosed", "as_json": "on"}, "value"),
    ],
)
def test_bad_input_is_refused_beside_its_field_and_kept(admin, first, fields, field):
    response = admin.htmx(f"/turns/{first.pk}/conditions/save/", fields)
    assert (response.status_code, list(response.context["form"].errors)) == (422, [field])
    assert f"{fields[field]}</textarea>" in response.text
    assert Condition.objects.count() == 1


def test_the_second_to_edit_a_condition_is_told_and_can_save_again(admin, first):
    stored = first.conditions.get()
    url, fields = f"/turns/{first.pk}/conditions/save/", {"condition": stored.pk, "revision": stored.revision}
    admin.htmx(url, fields | {"text": "theirs"})
    told = admin.htmx(url, fields | {"text": "mine"})
    assert (told.status_code, added(first)) == (409, {"contains": "theirs"})
    assert ">theirs</code>" in told.text
    assert "mine</textarea>" in told.text
    admin.htmx(url, fields | {"text": "mine", "revision": told.context["revision"]})
    assert added(first) == {"contains": "mine"}


def test_editing_a_turn_that_someone_deleted_loses_no_text(admin, first):
    admin.htmx(f"/turns/{first.pk}/delete/")
    told = admin.htmx(f"/turns/{first.pk}/", {"base": "one", "user": "mine"})
    assert (told.status_code, "mine</textarea>" in told.text, Turn.objects.count()) == (409, True, 1)
    admin.htmx(f"/turns/{first.pk}/", {"base": "one", "user": "mine", "restore": "1"})
    assert [step.user for step in steps()] == ["mine", "two"]


def test_talking_carries_on_its_session_and_replays_when_it_no_longer_matches(admin, edited, first, bot, work):
    def say(message):
        admin.htmx(f"/tests/{edited.pk}/say/", {"user": message})
        work()

    say("three"), say("four")
    admin.htmx(f"/turns/{first.pk}/", {"base": "one", "user": "ONE"})
    assert {step.status for step in steps()} == {"stale"}
    say("five")
    assert messages_by_session(bot) == [["one", "two", "three", "four"], ["ONE", "two", "three", "four", "five"]]
    assert [step.status for step in steps()] == ["failed", *["unchecked"] * 4]
    Talk.objects.update(updated_at=timezone.now() - timedelta(minutes=11))
    say("six")
    assert len(messages_by_session(bot)[2]) == 6


def test_names_that_the_bot_used_are_offered(admin, edited, first, work):
    admin.htmx(f"/turns/{first.pk}/send/")
    work()
    page = admin.get(edited.get_absolute_url()).text
    for part, name in (("slots", "word"), ("tool_calls", "note"), ("events", "chat"), ("buttons", "More")):
        assert f'<datalist id="seen-{part}"><option value="{name}">' in page


def test_after_an_edit_a_plain_verdict_is_tried_again_and_a_judged_one_is_stale(admin, load, bot, serve, work):
    provider = provider_data(serve(model_handler(lambda *_: verdict(True))))
    test = case("a", turn("one", {"contains": "one"}, {"semantic": "Fine?"}), turn("two", {"contains": "two"}))
    edited = load(suite(bot, test, providers=[provider])).cases.get()
    admin.htmx(f"/tests/{edited.pk}/run/")
    work()
    assert [step.status for step in steps()] == ["passed", "passed"]
    Condition.objects.filter(kind="semantic").update(settings={"semantic": "Other?"})
    assert [check.status for check in steps()[0].checks] == ["passed", "stale"]
    Condition.objects.filter(kind="contains").update(settings={"contains": "never"})
    assert [step.status for step in steps()] == ["failed", "failed"]
    assert "The test has changed since" in admin.get(edited.get_absolute_url()).text


@pytest.mark.parametrize(
    "edit",
    [
        lambda: Case.objects.update(settings={"slots": {"a": 1}}),
        lambda: Turn.objects.filter(user="one").update(position=9),
        lambda: Bot.objects.get().store(Bot.objects.get().settings | {"url": "http://127.0.0.1:1/"}, {}),
    ],
    ids=["seeded slots", "order", "bot"],
)
def test_a_reply_is_stale_once_what_led_to_it_has_changed(admin, edited, work, edit):
    admin.htmx(f"/tests/{edited.pk}/run/")
    work()
    edit()
    assert {step.status for step in steps()} == {"stale"}


def test_nothing_is_tried_on_a_reply_that_was_masked(admin, load, serve, work):
    bot = serve(lambda received: {"replies": [received.query["token"]]})
    test = case("a", turn("Hi", {"contains": "abcdefgh", "negate": True}))
    edited = load(suite(bot_data(bot, url=f"{bot.url}/?token=abcdefgh123"), test)).cases.get()
    admin.htmx(f"/turns/{edited.turns.get().pk}/send/")
    work()
    assert steps()[0].status == "unchecked"


def test_markup_and_templates_from_users_and_bots_stay_text(admin, load, serve, work):
    text = "<img src=x>{{ 2 + 3 }} locker {#12 and {% off"
    bot = serve(lambda _: {"replies": [text], "slots": {text: text, "items": 1}, "buttons": [text]})
    edited = load(suite(bot, case(text, turn(text, {"exact": f"{text}!"}), tags=[text]))).cases.get()
    admin.htmx(f"/tests/{edited.pk}/run/")
    work()
    for page in (edited, edited.suite, edited.results.get()):
        html = admin.get(page.get_absolute_url()).text
        assert "<img src=x" not in html
        assert "&lt;img src=x&gt;{{ 2 + 3 }} locker {#12 and {% off" in html


def test_undo_cannot_take_a_turn_past_its_limit_and_so_break_the_suite(admin, load, bot):
    saved = load(suite(bot, case("a", turn("one", *({"contains": str(n)} for n in range(200))))))
    deleted = Condition.objects.first()
    deleted.discard()
    admin.htmx(f"/turns/{deleted.turn_id}/conditions/save/", {"kind": "contains", "text": "new"})
    assert "at most 200" in admin.htmx(f"/conditions/{deleted.pk}/restore/").text
    assert admin.get(reverse("export", args=[saved.pk])).status_code == 200


@given(st.lists(st.text("ab 1.!?。؟#-*\n\r", max_size=40), max_size=3))
def test_each_sentence_on_offer_is_in_the_reply(texts):
    reply = Reply(texts)
    assert all(offer["contains"] in reply.text for offer in wordings(reply, is_simulated=False))


def test_a_reply_of_words_alone_is_one_click_from_a_condition_that_holds(admin, load, serve, work):
    load(
        suite(serve(lambda _: {"replies": ["# Hours\n1. We open at 9.30. 欢迎。Bye!"], "slots": {}}), case("a", turn()))
    )
    pk = Turn.objects.get().pk
    admin.htmx(f"/turns/{pk}/send/")
    work()
    panel = words(admin.get(Case.objects.get().get_absolute_url()))
    assert "Words Hours + Check We open at 9.30. + Check 欢迎。 + Check Select" in panel
    assert "None in this turn: slots. Not reported by this bot: tool calls, events, buttons." in panel
    suggested = admin.htmx(f"/turns/{pk}/suggest/").context["plain"]
    assert [(s["verdict"]["outcome"], s["is_ticked"]) for s in suggested] == [("passed", False)] * 3
    page = admin.htmx(f"/turns/{pk}/conditions/offer/", {"offer": json.dumps(suggested[1]["condition"])})
    assert "We open at 9.30. Checked" in words(page) and steps()[0].status == "passed"
