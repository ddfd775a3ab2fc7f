import pytest

from runs.models import TurnResult
from tests.bots.connectors.stand_ins import agui_run, agui_text, anthropic_answer, openai_answer
from tests.bots.connectors.support import settings_for, sse
from tests.support.suites import case, suite, turn

# Its letters occur nowhere else in a record, so no piece of it can go unnoticed.
SECRET = "ЖЗИЙКЛПФЦЧШЩ"
SAID = f"Use {SECRET} now"
STREAMS = {
    "openai": (lambda: openai_answer(SAID, stream=True), {"stream": True}),
    "anthropic": (lambda: anthropic_answer(SAID, stream=True), {"stream": True}),
    "ag-ui": (lambda: agui_run(*agui_text(*SAID)), {}),
    "http": (
        lambda: sse(*({"text": letter} for letter in SAID)),
        {"mapping": {"format": "sse", "replies": "$[*].data.text"}},
    ),
}


@pytest.mark.parametrize("kind", STREAMS)
def test_a_secret_that_comes_a_letter_at_a_time_is_checked_but_never_stored(serve, run, kind, monkeypatch):
    monkeypatch.setenv("BOT_KEY", SECRET)
    answer, settings = STREAMS[kind]
    bot = settings_for(kind, serve(lambda _: answer()).url, headers_env={"X-Key": "BOT_KEY"}, **settings)
    assert run(suite(bot, case("Test", turn("Hi", {"regex": r"^Use \w{12} now$"})))).code == 0
    stored = str(list(TurnResult.objects.values()))
    assert "Use [secret] now" in stored
    assert not [letter for letter in SECRET if letter in stored or f"u{ord(letter):04x}" in stored]
