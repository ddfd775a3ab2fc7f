from hypothesis import given
from hypothesis import strategies as st

from runs.comparison.causes import gist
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
