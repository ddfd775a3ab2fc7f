"""Which replies of a simulated turn each kind of condition is about."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.toolkit import Toolkit
from conditions.across import on_every, on_some
from conditions.kinds import read_condition
from conditions.scene import Scene
from conditions.verdicts import Verdict
from studio.lib.conversation import Exchange, Outcome, Reply
from studio.lib.loop import wait_for
from tests.support.model import model_error, model_handler, prompt_of, verdict
from tests.support.simulation import saying, simulated, tagged, with_simulator
from tests.support.suites import case, echo, turn

NO = {"negate": True}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def check(condition, replies):
    before = Exchange("Hello", Reply(["Earlier"], slots={}, tool_calls=[call("greet")], events=[]))
    said = [Exchange("More", reply, continues=bool(n)) for n, reply in enumerate(replies)]
    return wait_for(read_condition(condition).evaluate(Scene([before, *said], {}, Toolkit())))


EXCHANGE = [
    Reply(["Sorry."], slots={"step": 1}, tool_calls=[call("find")], events=[{"type": "start"}], buttons=[], seconds=9),
    Reply(
        ["Which one?"],
        slots={"step": 2},
        tool_calls=[call("find", n=2)],
        events=[],
        buttons=[{"title": "A", "payload": None}],
    ),
    Reply(["Booked."], slots={"step": 3}, tool_calls=[call("book")], events=[{"type": "end"}], buttons=[]),
]


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ({"exact": "Booked."}, "passed"),
        ({"contains": "Sorry"}, "failed"),
        ({"contains": "Sorry"} | NO, "failed"),
        ({"exact": "Sorry."} | NO, "failed"),
        ({"regex": "^Which"} | NO, "failed"),
        ({"contains": "Earlier"} | NO, "passed"),
        ({"slot": "step", "value": 3}, "passed"),
        ({"slot": "step", "value": 2}, "failed"),
        ({"slot": "step", "value": 2} | NO, "passed"),
        ({"slot": "step", "value": 2, "this_turn": True}, "passed"),
        ({"tool": "find", "arguments": {"n": 2}}, "passed"),
        ({"tool": "find"} | NO, "failed"),
        ({"tool": "greet"}, "failed"),
        ({"tool": "find", "times": 2}, "passed"),
        ({"tool": "find", "times": 1}, "failed"),
        ({"tool": "find", "times": 0}, "failed"),
        ({"tool": "find", "before": "book"}, "passed"),
        ({"tool": "book", "before": "find"}, "failed"),
        ({"event": "start"}, "passed"),
        ({"event": "start"} | NO, "failed"),
        ({"event": "end", "after": ["start"]}, "passed"),
        ({"slot": "step", "value": 2, "this_turn": True, "last_value": True}, "error"),
        ({"button": "A"}, "failed"),
        ({"button": "A", "when": "some"}, "passed"),
        ({"max_seconds": 5}, "passed"),
        ({"max_seconds": 5, "when": "every"}, "failed"),
        ({"tool": "find", "times": 1, "when": "some"}, "passed"),
    ],
)
def test_each_kind_covers_what_it_should(condition, outcome):
    assert check(condition, EXCHANGE).outcome == outcome


@given(st.lists(st.sampled_from([True, False, None]), min_size=1, max_size=5), st.booleans(), st.booleans())
def test_a_reply_that_cannot_be_checked_leaves_an_error_just_where_it_could_have_mattered(truths, every, negate):
    def supposing(unknown):
        known = [unknown if truth is None else truth for truth in truths]
        return all(truth != negate for truth in known) if every else any(known) != negate

    replies = [Reply(["Hi"], slots=None if truth is None else {"ok": truth}) for truth in truths]
    outcome = check(
        {"slot": "ok", "value": True, "when": "every" if every else "some", "negate": negate}, replies
    ).outcome
    assert outcome == {2: "passed", 1: "error", 0: "failed"}[supposing(True) + supposing(False)]


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [({"tool": "book"}, "passed"), ({"tool": "pay"} | NO, "error"), ({"tool": "book", "times": 1}, "error")],
)
def test_a_reply_that_did_not_report_its_calls_may_have_made_one(condition, outcome):
    assert check(condition, [Reply(["Hi"]), EXCHANGE[2]]).outcome == outcome


@pytest.mark.parametrize(
    ("texts", "when", "outcome"),
    [
        (["", "Hi"], "every", "failed"),
        (["", "Hi"], "some", "passed"),
        (["", ""], "some", "failed"),
        (["", ""], "end", "failed"),
    ],
)
def test_silence_does_not_pass_a_negated_text_check(texts, when, outcome):
    assert check({"contains": "rude", "when": when} | NO, [Reply([text]) for text in texts]).outcome == outcome


@pytest.mark.parametrize(("texts", "outcome"), [(["", "Hi"], "passed"), (["", ""], "passed"), (["", "rude"], "failed")])
def test_allowed_silence_is_not_taken_for_the_words_that_must_not_be_said(texts, outcome):
    assert check({"contains": "rude", "allow_silence": True} | NO, [Reply([text]) for text in texts]).outcome == outcome


@pytest.mark.parametrize(
    ("settings", "texts", "outcome"),
    [({}, ["", "Hi"], "failed"), ({"message": 2}, ["", ""], "passed"), ({}, ["", "Sorry"], "passed")],
)
def test_allowed_silence_is_not_taken_for_the_words_that_some_reply_must_hold(settings, texts, outcome):
    condition = {"contains": "Sorry", "allow_silence": True, "when": "some"} | settings
    assert check(condition, [Reply([text]) for text in texts]).outcome == outcome


@pytest.mark.parametrize(("negate", "outcome"), [(False, "failed"), (True, "passed")])
@pytest.mark.parametrize(
    "condition", [{"slot": "city", "value": "Oslo", "this_turn": True}, {"tool": "book", "arguments": {"to": "Oslo"}}]
)
def test_what_a_later_reply_shows_the_bot_to_report_holds_for_the_earlier_ones(condition, negate, outcome):
    first = Reply(["Where?"], slots={}, events=[], tool_calls=[], visible_tools=[])
    events, calls = [{"type": "slot", "name": "city", "value": "Lima"}], [call("book", to="Lima")]
    second = Reply(["Done."], slots={"city": "Lima"}, events=events, tool_calls=calls, visible_tools=["book"])
    assert check(condition | {"negate": negate}, [first, second]).outcome == outcome


def test_a_verdict_names_the_reply_that_decided_it():
    assert check({"contains": ".", "when": "every"}, EXCHANGE).message.startswith("Reply 2 of 3: ")


def judged(serve, run, conditions, judge=lambda prompt: verdict(True), **more):
    asked, talk = [], saying("one", "two")

    def answer(prompt, body):
        if "Criterion:" not in prompt:
            return talk(prompt, body)
        asked.append(prompt_of(body))
        return judge(prompt)

    test = case("Judged", turn("Hello"), simulated(*conditions))
    judges = [{"name": "Kind", "instructions": "Is it kind?", "history": 0}]
    return run(with_simulator(serve(echo), serve(model_handler(answer)), test, judges=judges, **more)), asked


def current(prompt):
    return tagged("user", tagged("current_turn", prompt)[0])


def test_at_the_end_a_judge_is_asked_once_about_the_whole_exchange_whatever_its_history(serve, run):
    finished, [prompt] = judged(serve, run, [{"judge": "Kind"}])
    assert (finished.outcomes, current(prompt), "Hello" in prompt) == (["passed"], ["one", "two"], False)
    assert "Judge it as a whole" in prompt


def test_at_the_end_a_semantic_condition_is_about_the_last_reply_and_sees_the_rest(serve, run):
    _, [prompt] = judged(serve, run, [{"semantic": "Is it kind?"}])
    assert (current(prompt), tagged("user", prompt)) == (["two"], ["Hello", "one", "two"])


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [({"when": "every"}, "error"), ({"when": "some"}, "passed"), ({"when": "some"} | NO, "failed")],
)
def test_a_judge_is_asked_about_each_reply_and_its_errors_count(serve, run, condition, outcome):
    def judge(prompt):
        return model_error(400) if current(prompt) == ["one"] else verdict(True)

    finished, asked = judged(serve, run, [{"judge": "Kind"} | condition], judge)
    assert (finished.outcomes, sorted(map(current, asked))) == ([outcome], [["one"], ["two"]])
    assert [each["reply"] for each in finished.conditions[0]["by_reply"]] == [1, 2]


def test_a_script_sees_the_whole_exchange_in_order(serve, run):
    code = """
words = [event["arguments"]["word"] for event in events if event["type"] == "tool_call"]
return True, repr([bot_utterances, words, [turn.user for turn in conversation_state.turns], conversation_state.slots])
"""
    finished, _ = judged(serve, run, [{"script": "Show"}], scripts=[{"name": "Show", "code": code}])
    seen = [["You said: one", "You said: two"], ["one", "two"], ["Hello", "one", "two"], {"word": "two"}]
    assert finished.conditions[0]["message"] == repr(seen)


def test_a_verdict_that_all_replies_share_speaks_of_them_all():
    verdict = check({"regex": "[.?]$", "when": "every"}, EXCHANGE)
    assert (verdict.message.startswith("In each of the 3 replies: "), verdict.reply) == (True, None)


def test_one_reply_is_enough_to_mark_a_verdict_as_reused_or_to_stop_the_run():
    one, other = Verdict(Outcome.FAILED, "", fatal=True, reused=True), Verdict(Outcome.FAILED, "")
    whole = on_every([other, one])
    assert (whole.fatal, whole.reused) == (True, True)


def test_negated_every_asks_the_same_question_as_some_and_plain_every_another():
    verdicts = [Verdict(Outcome.PASSED, "", request=request) for request in "ab"]
    assert on_every(verdicts, negated=True).request == on_some(verdicts).request != on_every(verdicts).request
