import re

from hypothesis import given
from hypothesis import strategies as st

from runs.comparison.blame import gist
from studio.accounts.models import Role
from tests.comparison.conftest import asks, groups
from tests.review.conftest import address
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import suite


def test_one_condition_judge_or_error_is_one_cause_that_leads_to_its_tests(bot, serve, play, show):
    sorry = {"contains": "sorry"}
    tests = [
        asks("A", sorry | {"id": "one"}),
        asks("B", {"contains": "yes"}, sorry, {"judge": "Kind"}, retries=1),
        asks("C", {"judge": "Kind", "variables": {"tone": "warm"}}),
        asks("D", {"judge": "Kind"}),
        asks("Alone", {"contains": "yes", "negate": True}),
        *(asks(name) for name in ("E", "F", "G", "Passes")),
    ]
    model = serve(model_handler(lambda prompt, _: verdict(False, f"Reason {len(prompt)}")))
    judge = {"name": "Kind", "instructions": "Is it {{ tone }}?", "variables": {"tone": "calm"}}
    run = play(suite(bot, *tests, providers=[provider_data(model)], judges=[judge]), E=502, F=502, G=500)
    found = {cause.text: groups(show(run, cause=cause.key)) for cause in show(run).context["causes"]}
    assert list(found.items()) == [
        ("LLM Judge “Kind”", {"failed": ["B", "C", "D"]}),
        ("Reply contains sorry", {"failed": ["A", "B"]}),
        ("The bot answered 502", {"error": ["E", "F"]}),
    ]
    assert show(run, cause=show(run).context["causes"][2].key).context["result"].name == "E"
    assert groups(show(run, cause="unknown")) == groups(show(run))


def test_a_cause_follows_what_a_reviewer_overruled(bot, play, show, admin):
    run = play(suite(bot, *(asks(name, {"contains": "yes"}, {"contains": "sorry"}) for name in "ABC")))
    for test, condition in ((1, 1), (2, 1), (1, 2)):
        admin.htmx(address("overrule", run, test=test, condition=condition), {"reason": "Misread"})
    assert {cause.text: groups(show(run, cause=cause.key)) for cause in show(run).context["causes"]} == {
        "Reply contains yes": {"failed": ["A", "B"]},
        "Reply contains sorry": {"failed": ["B", "C"]},
    }


@given(st.text(), st.uuids())
def test_what_an_error_quotes_does_not_split_its_cause(quoted, request):
    assert gist(f"The bot answered 502. It sent: {quoted}") == "The bot answered 502"
    assert gist(f"The bot answered 200, but not with JSON: x{quoted}") == "The bot answered 200, but not with JSON"
    assert gist(f"Request 7{request} was lost") == "Request … was lost"


def test_different_errors_of_a_script_stay_apart():
    assert gist("Line 3: KeyError: 'city'") != gist("Line 3: KeyError: 'date'")


def test_conditions_on_one_slot_or_with_one_wrong_reply_are_one_cause_that_opens_into_its_parts(bot, play, show):
    sizes = {"A": "small", "B": "small", "C": "large"}
    tests = [asks(name, {"slot": "size", "value": size}) for name, size in sizes.items()]
    tests += [asks("D", {"contains": "open"}), asks("E", {"exact": "At nine"}), asks("F", {"contains": "<b>"})]
    wrong = {name: {"replies": ["Pardon?"], "slots": {"size": "S"}} for name in sizes}
    run = play(suite(bot, *tests), **wrong, D="Pardon?", E="Pardon?")
    slot, reply = show(run).context["causes"]
    assert {cause.text: groups(show(run, cause=cause.key)) for cause in (slot, reply)} == {
        "The slot size is not as expected": {"failed": ["A", "B", "C"]},
        "The same wrong reply: “Pardon?”": {"failed": ["D", "E"]},
    }
    assert '"S"' in slot.example
    (part,) = show(run, cause=slot.key).context["parts"]
    assert groups(page := show(run, cause=part.key)) == {"failed": ["A", "B"]}
    assert page.context["parts"] == [part]


def test_the_causes_of_many_failures_follow_the_page(bot, play, show, admin, monkeypatch):
    monkeypatch.setattr("runs.pages.run.MOST_FAILURES_AT_ONCE", 1)
    run = play(suite(bot, asks("A"), asks("B")), A="no", B="never")
    assert 'id="cause-' not in show(run).text and "only=causes" in show(run).text
    fetched = admin.get(run.get_absolute_url(), {"only": "causes"}, headers={"HX-Request": "true"}).text
    assert 'id="cause-' in fetched and 'id="results"' not in fetched


def test_a_reviewer_finds_the_details_of_an_error_only_behind_a_fold(bot, play, show, sign_in):
    tests = suite(bot, asks("A"), asks("B"))
    broken = play(tests, A={"oops": 1}, B={"oops": 1})
    mended = play(tests)
    reviewer = sign_in(Role.REVIEWER)
    for run, other in ((broken, ""), (mended, broken.pk)):
        page = reviewer.get(run.get_absolute_url(), {"compare": other}).text
        assert "oops" in page
        assert "oops" not in re.sub("<summary>Details for.*?</details>", "", page)
    assert "oops" in re.sub("<summary>Details for.*?</details>", "", show(broken).text)


def test_a_pass_shows_what_was_found_unless_that_only_repeats_the_condition(bot, play, show):
    test = asks("A", {"contains": "yes"}, {"slot": "size"})
    page = show(play(suite(bot, test), A={"replies": ["yes"], "slots": {"size": "XL"}})).text
    (found,) = re.findall('small actual" dir="auto">(.*?)<', page)
    assert "XL" in found
