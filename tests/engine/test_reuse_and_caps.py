import pytest

from runs.models import AgentVerdict, Review, Run
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, echo, suite, turn

FINE = {"semantic": "Fine?"}
# The stand-in model counts 100 tokens in and 20 out, so a call costs $0.2.
PRICES = {"input_price": 1000, "output_price": 5000}


@pytest.fixture
def model(serve):
    server = serve(model_handler(lambda *_: server.answers.pop(0) if server.answers else verdict(True, "Good.")))
    server.answers = []
    return server


@pytest.fixture
def judged(serve, model):
    bot = serve(echo)

    def document(*tests, bot=bot, **provider):
        return suite(bot, *(tests or [case("a", turn("Hi", FINE))]), providers=[provider_data(model, **provider)])

    return document


def test_a_run_asks_every_time_unless_it_is_told_to_reuse(run, judged, model):
    run(judged()), run(judged())
    [reused] = run(judged(), "--reuse").conditions
    assert (len(model.received), reused["reused"], reused["message"], "tokens" in reused) == (2, True, "Good.", False)


def test_a_reused_verdict_is_still_negated(run, judged):
    run(judged())
    [reused] = run(judged(case("a", turn("Hi", FINE | {"negate": True}))), "--reuse").conditions
    assert (reused["reused"], reused["outcome"]) == (True, "failed")


def test_the_same_reply_with_another_tool_call_is_judged_afresh(run, judged, model, serve):
    for tool in ("refund", "charge"):
        bot = serve(lambda _, tool=tool: {"replies": ["Done."], "tool_calls": [{"name": tool, "arguments": {}}]})
        run(judged(bot=bot), "--reuse")
    assert len(model.received) == 2


@pytest.mark.parametrize("change", [{"model": "other"}, {"name": "Other"}, {"kind": "anthropic"}, {"max_tokens": 9}])
def test_another_provider_or_request_is_asked_afresh(run, judged, model, change):
    run(judged()), run(judged(**change), "--reuse")
    assert len(model.received) == 2


def test_an_error_is_never_reused(run, judged, model):
    model.answers = ["Seems fine."]
    assert [run(judged(), "--reuse").outcomes for _ in range(2)] == [["error"], ["passed"]]


@pytest.mark.parametrize(("right_answer", "calls"), [(True, 1), (False, 2)])
def test_a_disputed_verdict_is_never_reused(run, judged, model, right_answer, calls):
    run(judged())
    request = AgentVerdict.objects.get().request
    Review.objects.create(request=request, right_answer=right_answer, condition=FINE, conversation=[])
    run(judged(), "--reuse")
    assert len(model.received) == calls


def test_retries_and_repeats_always_ask_again(run, judged, model):
    model.answers = [verdict(False)]
    run(judged())
    done = run(judged(case("a", turn("Hi", FINE), retries=1)), "--reuse")
    assert (done.tests[0]["flaky"], len(model.received)) == (True, 2)
    run(judged(case("a", turn("Hi", FINE), repeat=3)), "--reuse")
    assert len(model.received) == 5


def test_the_checkbox_reuses_in_the_browser(admin, load, judged, model, work):
    saved = load(judged())
    for options in ({}, {"reuse": "on"}):
        admin.post(f"/suites/{saved.pk}/run/", options)
        work()
    assert len(model.received) == 1
    assert "reused from an identical request" in admin.get(Run.objects.first().get_absolute_url()).text


def many(count):
    return [case(str(n), turn(str(n), FINE | {"negate": n % 2 == 1})) for n in range(count)]


@pytest.mark.parametrize("count", [6, 200])
def test_a_cap_on_calls_is_exact_and_what_it_leaves_is_an_error(run, judged, model, count):
    done = run(judged(*many(count)), "--max-calls", 5)
    assert (len(model.received), done.report["model_calls"], done.report["errors"]) == (5, 5, count - 5)
    assert "cap of 5 model calls" in done.report["stop_reason"]


def test_a_cap_does_not_send_people_to_set_up_a_model(run, judged, admin):
    run(judged(), "--max-calls", 0)
    page = admin.get(Run.objects.get().get_absolute_url()).text
    assert ("cap of 0 model calls" in page, "Set up a model" in page) == (True, False)


def test_cost_follows_the_prices_and_its_cap_stops_the_run(run, judged, model):
    done = run(judged(*many(50), concurrency=1, **PRICES), "--max-cost", 0.5)
    assert (len(model.received), done.report["cost"]) == (3, pytest.approx(0.6))
    assert [condition["cost"] for condition in done.conditions if "cost" in condition] == [0.2] * 3


def test_a_cost_cap_that_could_not_be_kept_is_refused(run, judged, model):
    own_model = judged(case("a", turn("Hi", {"judge": "J"})), **PRICES)
    own_model["judges"] = [{"name": "J", "instructions": "Fine?", "model": "dearer"}]
    for document, unpriced in ((judged(), "stand-in"), (own_model, "dearer")):
        done = run(document, "--max-cost", 1)
        assert (done.code, f"none for {unpriced}" in done.output, model.received) == (2, True, [])
    assert "cannot be used" in run(judged(), "--max-calls", -1).output
