import pytest
from aiohttp import web

from agents.providers import ModelError
from tests.support.model import INPUT_TOKENS, OUTPUT_TOKENS, anthropic_answer, model_error, openai_answer, verdict


def answering(kind, text, openai_stop="stop", anthropic_stop="end_turn", **more):
    data = openai_answer(text, stop=openai_stop) if kind == "openai" else anthropic_answer(text, stop=anthropic_stop)
    return lambda *_: web.json_response(data | more)


@pytest.mark.parametrize(
    ("stops", "told"),
    [
        (("length", "max_tokens"), "end of its answer. It met its token limit of 20. Raise its max_tokens."),
        (("model_length", "model_context_window_exceeded"), "too long for the model"),
        (("content_filter", "refusal"), "refused to answer"),
        (("abort", "schema_enforcement_failed"), "stopped before it had finished"),
    ],
)
def test_an_unfinished_answer_is_an_error_even_if_it_reads_well(rig, kind, stops, told):
    judgement = rig(answering(kind, verdict(True), *stops), max_tokens=OUTPUT_TOKENS).judge()
    assert (judgement.passed, judgement.fatal, judgement.raw) == (None, False, verdict(True))
    assert judgement.error.startswith("The model service “Stand-in” ")
    assert told in judgement.error
    assert (judgement.input_tokens, judgement.output_tokens) == (INPUT_TOKENS, OUTPUT_TOKENS)


def test_a_cut_before_max_tokens_points_to_the_servers_context(rig, kind):
    with pytest.raises(ModelError, match="max_tokens is 4,096, so check the context length") as caught:
        rig(answering(kind, "Well", "length", "max_tokens")).ask()
    assert caught.value.tokens == INPUT_TOKENS + OUTPUT_TOKENS


def test_a_refusal_gives_the_models_reason(rig, kind):
    choices = [{"message": {"content": None, "refusal": "Not this."}, "finish_reason": "stop"}]
    answer = answering(kind, "", anthropic_stop="refusal", choices=choices, stop_details={"explanation": "Not this."})
    with pytest.raises(ModelError, match=r"refused to answer.*Not this"):
        rig(answer).ask()


@pytest.mark.parametrize(
    ("status", "message", "code", "told", "fatal"),
    [
        (401, "Invalid API Key", None, "Check its API key", True),
        (403, "Forbidden", None, "refused access", True),
        (402, "Pay up", None, "no quota or credit", True),
        (429, "You exceeded your current quota", "insufficient_quota", "no quota or credit", True),
        (400, "Your credit balance is too low to access the API", None, "no quota or credit", True),
        (404, "model 'stand-in' not found", None, "has no model “stand-in”", True),
        (400, "Invalid model name passed in", None, "has no model “stand-in”", True),
        (400, "request (5021 tokens) exceeds the available context size", None, "input too long", False),
        (400, "prompt is too long: 250000 tokens > 200000 maximum", None, "input too long", False),
        (400, "This model's maximum context length is 8192 tokens", None, "input too long", False),
        (429, "Request too large for this model on tokens per min", None, "input too long", False),
        (400, "max_tokens: 4096 > 1024, which is the maximum", None, "Change its max_tokens", False),
        (400, "The prompt was filtered", "content_filter", "content filter", False),
        (400, "Something else", None, "refused the request (HTTP 400)", False),
    ],
)
def test_a_refused_request_is_explained_and_not_repeated(rig, status, message, code, told, fatal):
    model = rig(lambda *_: model_error(status, message, code=code))
    judgement = model.judge()
    assert (judgement.passed, judgement.fatal, len(model.bodies)) == (None, fatal, 1)
    assert told in judgement.error
    assert message in judgement.error
    assert message in judgement.raw


def test_one_judges_unknown_model_does_not_stop_the_others(rig):
    model = rig(lambda _, body: model_error(404) if body["model"] == "typo" else verdict(True))
    judgement = model.judge(model_name="typo")
    assert (judgement.passed, judgement.fatal, judgement.model) == (None, False, "typo")
    assert model.judge().passed is True


def test_a_temperature_is_sent_only_if_set_and_its_refusal_names_it(rig):
    model = rig(lambda _, body: model_error(400, "Bad `temperature`.") if "temperature" in body else verdict(True))
    assert model.judge().passed is True
    judgement = model.judge(temperature=0)
    assert judgement.passed is None
    assert "refused the temperature 0" in judgement.error
    assert [body.get("temperature") for body in model.bodies] == [None, 0]


@pytest.mark.parametrize(("tokens_read", "passed"), [(2050, None), (6200, True), (0, True)])
def test_input_that_the_server_trimmed_in_silence_is_an_error(rig, kind, tokens_read, passed):
    usage = {"prompt_tokens": tokens_read, "input_tokens": 0, "cache_read_input_tokens": tokens_read}
    judgement = rig(answering(kind, verdict(True), usage=usage)).judge("Your refund is late. " * 1500)
    assert judgement.passed is passed
    assert ("too long for the model" in judgement.error) is (passed is None)


@pytest.mark.parametrize(
    "text", ["<html>Sign in</html>", "", "[]", "null", '{"choices": [], "content": null}', '{"error": {"code": []}}']
)
def test_something_other_than_a_model_is_an_error(rig, text):
    judgement = rig(lambda *_: web.Response(text=text)).judge()
    assert (judgement.passed, judgement.raw) == (None, text)
    assert "did not answer as a model does" in judgement.error


def test_an_error_inside_a_200_counts_by_its_own_status(rig):
    assert rig(lambda *_: model_error(200, "No credit", code=402)).judge().fatal


def test_an_endless_answer_is_refused(rig):
    assert "more than 2 MB" in rig("a" * 2_100_000).judge().error


def test_thinking_blocks_are_not_the_answer(rig, kind):
    blocks = [{"type": "thinking", "thinking": verdict(True)}, {"type": "text", "text": verdict(False)}]
    choices = [{"message": {"content": blocks, "reasoning_content": verdict(True)}}]
    assert rig(answering(kind, "", content=blocks, choices=choices, usage=None)).judge().passed is False
