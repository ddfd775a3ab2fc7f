import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from agents.models import Agent
from agents.variables import Row
from conditions.models import Condition
from studio.suites.models import Turn

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def overrides(*rows):
    return {
        "variables-overridden": [name for name, *_ in rows],
        "variables-name": [name for name, *_ in rows],
        "variables-type": [kind for _, kind, _ in rows],
        "variables-value": [text for *_, text in rows],
        "variables-flag": [text for *_, text in rows],
    }


@pytest.fixture
def post(admin):
    """Posts the form of the one saved condition."""

    def to(view, **fields):
        condition = Condition.objects.get()
        own = {"condition": condition.pk, "revision": condition.revision}
        return admin.htmx(reverse(view, args=[condition.turn_id]), own | fields)

    return to


def stored():
    return {key: value for key, value in Condition.objects.get().data.items() if key != "id"}


@given(JSON | st.lists(st.text()))
def test_any_value_comes_back_from_its_field_as_it_was(value):
    assert repr(Row.of("name", value).read()) == repr(value)


@pytest.mark.parametrize("kind", ["judge", "script"])
def test_with_nothing_published_the_form_says_what_to_do(saved, post, kind):
    saved({"contains": "a"}, judges=[], scripts=[])
    assert "Write one or copy a starter" in post("condition-form", kind=kind).text


def test_choosing_a_judge_shows_its_instructions_and_its_variables_with_their_defaults(saved, post):
    saved({"contains": "a"})
    page = post("condition-form", kind="judge", judge="Empathy").text
    assert "Is the tone {{ tone }}?" in page
    assert "\ncalm</textarea>" in page


def test_text_carried_over_from_another_kind_overrides_nothing_until_asked(saved, post):
    saved({"contains": "sorry"})
    assert "\nsorry</textarea>" in post("condition-form", kind="judge", judge="Empathy", text="sorry").text
    post("save-condition", kind="judge", judge="Empathy", text="sorry")
    assert stored() == {"judge": "Empathy"}


def test_overrides_are_saved_for_that_condition_alone_and_can_be_reset(saved, post, agent):
    saved({"judge": "Empathy"})
    own = {"use_text": "on", "text": "{{ tone }} for {{ who }}?", "own_variables-name": "who", "own_variables-value": 2}
    post("save-condition", judge="Empathy", **own, **overrides(("tone", "text", "warm")))
    assert stored() == {"judge": "Empathy", "instructions": own["text"], "variables": {"tone": "warm", "who": 2}}
    assert agent("Empathy").spec.variables == {"tone": "calm"}
    assert 'name="own_variables-name" value="who"' in post("condition-form").text

    post("save-condition", judge="Empathy", **overrides(("tone", "text", "warm")) | {"variables-overridden": []})
    assert stored() == {"judge": "Empathy"}


def test_a_typo_in_a_tests_own_instructions_is_refused_and_the_text_kept(saved, post):
    saved({"judge": "Empathy"})
    answer = post("save-condition", judge="Empathy", use_text="on", text="Is it {{ tnoe }}?")
    assert answer.status_code == 422
    assert "{{ tnoe }} is not a variable" in answer.text
    assert "Is it {{ tnoe }}?</textarea>" in answer.text


def test_a_scripts_variables_are_overridden_with_their_types(saved, post):
    saved({"script": "Limits"})
    rows = [("word", "text", "007"), ("most", "number", "2.5"), ("strict", "boolean", "false")]
    rows += [("wanted", "list", "one\r\n\r\n2"), ("shape", "json", '{"to": null}')]
    post("save-condition", script="Limits", **overrides(*rows))
    expected = {"word": "007", "most": 2.5, "strict": False, "wanted": ["one", "2"], "shape": {"to": None}}
    assert stored()["variables"] == expected


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("most", "number", "three"), "most: It must be a number"),
        (("most", "number", "1e999"), "too large"),
        (("shape", "json", "{to: 1}"), "shape: This is not valid JSON"),
        (("other", "text", "x"), "Limits has no variable “other”"),
    ],
)
def test_a_wrong_override_is_refused_by_name(saved, post, row, fault):
    saved({"script": "Limits"})
    answer = post("save-condition", script="Limits", **overrides(row))
    assert answer.status_code == 422
    assert fault in answer.text


def test_an_archived_judge_is_offered_only_to_the_condition_that_has_it(saved, post, admin):
    saved({"judge": "Empathy"})
    Agent.objects.update(is_archived=True)
    assert post("save-condition", judge="Empathy", negate="True").status_code == 200
    new = admin.htmx(reverse("save-condition", args=[Turn.objects.get().pk]), {"kind": "judge", "judge": "Empathy"})
    assert new.status_code == 422
    assert '<option value="Empathy"' not in new.text


def test_a_semantic_criterion_saved_as_a_judge_asks_the_model_the_same_thing(saved, post, run, model):
    text = "Does it avoid {{ braces }}, {{{ three }}} and {#12 {% off?"
    saved({"semantic": text, "negate": True})
    run(saved="Suite")
    assert post("save-as-judge", text=text, negate="True", judge_name="Plain").status_code == 200
    assert stored() == {"judge": "Plain", "negate": True}
    run(saved="Suite")
    before, after = model.received
    assert before.json == after.json


@pytest.mark.parametrize(
    ("fields", "status", "fault"),
    [
        ({"judge_name": ""}, 422, "Give the judge a name"),
        ({"judge_name": "Empathy"}, 422, "already a judge called"),
        ({"judge_name": "New", "any_message": "on"}, 422, "reads the whole reply"),
        ({"judge_name": "New", "revision": "older"}, 409, "Someone else changed"),
    ],
)
def test_when_a_criterion_cannot_become_a_judge_nothing_is_made(saved, post, fields, status, fault):
    saved({"semantic": "Is it kind?"})
    answer = post("save-as-judge", text="Is it kind?", **fields)
    assert (answer.status_code, fault in answer.text) == (status, True)
    assert stored() == {"semantic": "Is it kind?"}
    assert Agent.objects.filter(kind="judge").count() == 1
