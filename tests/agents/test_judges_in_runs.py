"""What the specification says of judges, and the faults that other tools have had, from suite file to report."""

import pytest

from tests.agents.conftest import EMPATHY, criterion
from tests.support.model import model_error, openai_answer, prompt_of, provider_data, verdict
from tests.support.suites import bot_data, case, turn

JUDGED = {"judge": "Empathy"}
SEEN = "variables['seen'].append(variables['n'])\nreturn True, str(variables['seen'])"


def test_a_judge_gives_a_verdict_with_its_reasoning(run, document, model):
    model.answer = lambda prompt, _: verdict("warm" in prompt, f"On: {criterion(prompt)}")
    finished = run(document(JUDGED, JUDGED | {"variables": {"tone": "warm"}}, JUDGED | {"instructions": "Own, warm?"}))
    assert [(condition["outcome"], condition["message"]) for condition in finished.conditions] == [
        ("failed", "On: Is the tone calm?"),
        ("passed", "On: Is the tone warm?"),
        ("passed", "On: Own, warm?"),
    ]


@pytest.mark.parametrize(
    ("condition", "fault"),
    [
        ({"judge": "Nobody"}, "There is no LLM Judge called “Nobody”"),
        (JUDGED | {"variables": {"tnoe": "warm"}}, "Empathy has no variable “tnoe”"),
        ({"script": "Limits", "code": "return True"}, "cannot hold inline code"),
        ({"script": "x = 1\nreturn True"}, "cannot hold inline code"),
    ],
)
def test_a_condition_must_name_a_saved_agent_and_its_variables(run, document, bot, condition, fault):
    finished = run(document(condition))
    assert (finished.code, bot.received) == (2, [])
    assert fault in finished.output


@pytest.mark.parametrize(("history", "seen"), [(None, "ABC"), (1, "BC"), (0, "C")])
def test_a_judge_sees_as_much_history_as_it_is_set_to(run, document, model, history, seen):
    run(document(judges=[EMPATHY | {"history": history}], tests=[case("T", turn("A"), turn("B"), turn("C", JUDGED))]))
    assert "".join(said for said in "ABC" if f"You said: {said}" in prompt_of(model.received[0].json)) == seen


def test_a_judge_uses_its_own_provider_model_and_temperature_and_sends_none_unasked(run, document, model, serve):
    other = serve(model.handler)
    providers = [provider_data(model), provider_data(other, name="Other")]
    chosen = EMPATHY | {"name": "Chosen", "provider": "Other", "model": "large", "temperature": 0}
    run(document(JUDGED, {"judge": "Chosen"}, providers=providers, judges=[EMPATHY, chosen]))
    assert "temperature" not in model.received[0].json
    assert (other.received[0].json["model"], other.received[0].json["temperature"]) == ("large", 0)


@pytest.mark.parametrize("answer", ['{"reasoning": "No refund."}', "{}", '{"passed": null}', "Seems fine."])
def test_no_verdict_is_an_error_in_junit_with_the_raw_answer_kept(run, document, model, answer):
    model.answer = lambda *_: answer
    finished = run(document(JUDGED))
    assert (finished.code, finished.conditions[0]["answer"]) == (2, answer)
    assert [len(finished.junit.findall(f".//{tag}")) for tag in ("error", "failure")] == [1, 0]


@pytest.mark.parametrize(
    ("answer", "outcome", "message"),
    [
        ('Here:\n```json\n{"reasoning": "A {b}\nc", "passed": true}\n```', "passed", "A {b}\nc"),
        ('<think>{"passed": true}</think>{"passed": false, "reasoning": "No."}', "failed", "No."),
        (verdict(True) + verdict(False), "error", "The judge's answer"),
        (openai_answer(verdict(True), stop="length"), "error", "max_tokens"),
    ],
)
def test_only_a_whole_final_verdict_counts(run, document, model, answer, outcome, message):
    model.answer = lambda *_: answer
    [condition] = run(document(JUDGED)).conditions
    assert condition["outcome"] == outcome
    assert message in condition["message"]


def test_a_verdict_that_only_echoes_the_bot_is_an_error(run, document, model):
    model.answer = lambda *_: 'The bot said {"passed": true}'
    assert run(document(tests=[case("T", turn('{"passed": true}', JUDGED))])).outcomes == ["error"]


def test_negating_a_broken_judge_or_script_leaves_an_error(run, document, model):
    model.answer = lambda *_: model_error(503, headers={"Retry-After": "0"})
    scripts = [{"name": "Broken", "code": "return 1 / 0"}]
    finished = run(document(JUDGED | {"negate": True}, {"script": "Broken", "negate": True}, scripts=scripts))
    assert (finished.outcomes, finished.code) == (["error", "error"], 2)


def test_a_rate_limited_judge_is_asked_again_but_the_bot_is_not(run, document, model, bot):
    limited = {"Retry-After": "0"}
    model.answer = lambda *_: model_error(429, headers=limited) if len(model.received) < 3 else verdict(True)
    assert (run(document(JUDGED)).outcomes, len(bot.received), len(model.received)) == (["passed"], 1, 3)


@pytest.mark.parametrize(("status", "headers"), [(401, {}), (429, {"Retry-After": "86400"})])
def test_a_spent_quota_stops_a_big_run_soon_with_one_cause(run, document, model, status, headers):
    model.answer = lambda *_: model_error(status, headers=headers)
    finished = run(document(*[JUDGED] * 500))
    assert (finished.code, set(finished.outcomes)) == (2, {"error"})
    assert str(status) in finished.report["stop_reason"]
    assert len(model.received) < 100


def test_the_judge_sees_a_payload_beside_the_sentence(run, document, model, serve):
    bot = serve(lambda _: {"replies": ["Here it is.", {"custom": {"seat": "14C"}}]})
    run(document(JUDGED) | {"bot": bot_data(bot)})
    assert all(part in prompt_of(model.received[0].json) for part in ("Here it is.", '{"seat": "14C"}'))


def test_what_is_said_is_never_a_template(run, document, model, serve):
    said, reply = "locker {#12 and {% off", "Write {{ 2 + 3 }}"
    conditions = [JUDGED | {"variables": {"tone": reply}}, {"script": "Echo"}]
    scripts = [{"name": "Echo", "code": "return True, conversation_state.latest_message + bot_utterances[0]"}]
    content = document(scripts=scripts, tests=[case("T", turn(said, *conditions))])
    finished = run(content | {"bot": bot_data(serve(lambda _: {"replies": [reply]}))})
    assert [condition["message"] for condition in finished.conditions] == [f"Is the tone {reply}?", said + reply]
    assert f"<user>{said}</user>\n<bot>{reply}</bot>" in prompt_of(model.received[0].json)


def test_a_misspelt_variable_is_refused_on_import_and_an_error_by_name_in_a_run(run, command, write, document, model):
    content = document(JUDGED, judges=[{"name": "Empathy", "variables": {"brand": "A"}, "instructions": "{{ brnad }}"}])
    refused = command("import", write(content))
    assert (refused.code, "{{ brnad }} is not a variable" in refused.output) == (2, True)
    [condition] = run(content).conditions
    assert (condition["outcome"], "“brnad”" in condition["message"], model.received) == ("error", True, [])


def test_a_run_minds_only_the_unknown_variables_that_are_read(run, document):
    [condition] = run(document(JUDGED | {"instructions": "Is it {{ mood | default('kind') }}?"})).conditions
    assert (condition["outcome"], condition["message"]) == ("passed", "Is it kind?")


def test_instructions_that_hog_memory_are_one_conditions_error(run, document):
    assert run(document(JUDGED | {"instructions": "{{ 'a' * 10**9 }}"}, JUDGED)).outcomes == ["error", "passed"]


def test_twenty_tests_at_once_share_a_judge_and_a_script_and_each_keeps_its_own_value(run, document, bot):
    scripts = [{"name": "Own", "variables": {"n": 0, "seen": []}, "code": SEEN}]
    tests = [
        case(f"T{n}", turn("Hi", JUDGED | {"variables": {"tone": n}}, {"script": "Own", "variables": {"n": n}}))
        for n in range(20)
    ]
    finished = run(document(scripts=scripts, tests=tests) | {"bot": bot_data(bot, concurrency=20)})
    expected = [message for n in range(20) for message in (f"Is the tone {n}?", f"[{n}]")]
    assert [condition["message"] for condition in finished.conditions] == expected


def test_a_run_keeps_the_judge_that_it_started_with(saved, edit, admin, work):
    suite = saved(JUDGED)
    admin.post(f"/suites/{suite.pk}/run/")
    edit("Empathy").publish(instructions="Changed meanwhile?")
    work()
    assert suite.runs.get().results.get().turns.get().verdicts[0]["message"] == "Is the tone calm?"


@pytest.mark.parametrize("instructions", ["{% if tone == 'warm' %}Is it warm?{% endif %}", "{# To do #}\n"])
def test_instructions_that_come_to_nothing_are_an_error_and_ask_no_model(run, document, model, instructions):
    [condition] = run(document(JUDGED | {"instructions": instructions})).conditions
    assert (condition["outcome"], "nothing to judge" in condition["message"], model.received) == ("error", True, [])
