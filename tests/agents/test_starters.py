import pytest
from aiohttp import web
from django.urls import reverse

from agents.advice import advise
from agents.starters import starters
from tests.support.suites import case, suite, turn


@pytest.mark.parametrize("kind", ["judge", "script", "simulator"])
def test_every_starter_can_be_copied_and_published_as_it_is(admin, edit, agent, kind):
    assert len(starters(kind)) == {"judge": 6, "script": 4, "simulator": 4}[kind]
    for name, starter in starters(kind).items():
        admin.post(reverse("new-agent", args=[kind]), {"starter": name})
        edit(name).publish()
        assert agent(name).spec == starter.spec


def test_starter_judges_follow_our_own_advice_and_reach_the_model_filled_in(run, document):
    judges = [starter.spec for starter in starters("judge").values()]
    assert [advice for judge in judges for advice in advise(judge.instructions)] == []
    finished = run(document(*({"judge": j.name} for j in judges), judges=[j.as_data() for j in judges]))
    assert finished.outcomes == ["passed"] * 6
    assert "kindly, valued customer, per our policy" in finished.conditions[2]["message"]


def retrieved(*chunks):
    return {"events": [{"type": "retrieval", "chunks": chunks}]}


def called(*counts):
    return {"tool_calls": [{"name": "add_bags", "arguments": {"count": count}} for count in counts]}


def dates(back):
    return {"slots": {"departure_date": "2031-02-03", "return_date": back}}


def booked(code, flight):
    return {"slots": {"booking_code": code, "flight": flight}}


@pytest.mark.parametrize(
    ("name", "passing", "failing", "erring"),
    [
        ("Retrieved the right chunks", retrieved("pets", {"id": "baggage"}), retrieved("pets"), called()),
        ("Tool argument in range", called(1, 4), called(2, 5), {"tool_calls": [{"name": "add_bags"}]}),
        ("Dates in order", dates("2031-02-03"), dates("2031-02-02"), {}),
        ("Matches an outside system", booked("A", "TP1"), booked("A", "TP2"), booked("down", "TP1")),
    ],
)
def test_each_starter_script_passes_fails_and_errs_when_it_should(run, serve, name, passing, failing, erring):
    answers = {"passed": passing, "failed": failing, "error": erring}
    bot = serve(lambda received: {"replies": ["Done."], **answers[received.json["message"]]})
    outside = serve(lambda got: web.Response(status=503) if got.query["booking_code"] == "down" else {"flight": "TP1"})
    script = starters("script")[name].spec.as_data()
    script["variables"] = script["variables"] | {"url": outside.url}
    tests = [case(outcome, turn(outcome, {"script": name})) for outcome in answers]
    assert run(suite(bot, *tests, scripts=[script]), "--allow-host", "127.0.0.1").outcomes == list(answers)
