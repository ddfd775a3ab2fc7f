import json

import pytest
from aiohttp import web
from django.apps import apps

from agents.models import Provider
from studio.bots.models import Bot
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import bot_data, case, echo, suite, turn

TOKEN = "tok-9f8e7d6c5b4a/3210"
KEY = "sk-1a2b3c4d5e6f7g8h"
HELLO = case("a", turn("Hi", {"contains": "Hi"}))


def everything_stored():
    return "".join(str(row) for model in apps.get_models() for row in model._base_manager.values())


def tattler(received):
    said = received.headers.get("Authorization", "") + received.query.get("token", "")
    return {"replies": [f"Hi, I got {said}"], "slots": {"seen": said.split()[-1]}}


def test_a_secret_reaches_the_bot_and_plain_conditions_but_nothing_else(run, serve, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", f"Bearer {TOKEN}")
    monkeypatch.setenv("MODEL_KEY", KEY)
    model = serve(model_handler(lambda *_: verdict(False, f"I hold {KEY}")))
    conditions = [{"contains": TOKEN}, {"exact": "x"}, {"slot": "seen", "value": "x"}, {"semantic": "Fine?"}]
    conditions += [{"regex": r"tok-\w+", "negate": True}]
    bot = bot_data(serve(tattler), headers_env={"Authorization": "BOT_TOKEN"})
    done = run(
        suite(bot, case("a", turn("Hi", *conditions)), providers=[provider_data(model, api_key_env="MODEL_KEY")])
    )
    assert done.conditions[0]["outcome"] == "passed"
    assert model.received[0].headers["Authorization"] == f"Bearer {KEY}"
    for text in (everything_stored(), json.dumps(done.report), done.output, model.received[0].body.decode()):
        assert TOKEN[:12] not in text
        assert KEY not in text


@pytest.mark.parametrize("padding", [170, 180, 190])
def test_a_secret_is_masked_before_an_error_page_is_shortened(run, serve, padding):
    bot = serve(lambda received: web.Response(status=500, text="x" * padding + received.query["token"]))
    done = run(suite(bot_data(bot, url=f"{bot.url}/?token={TOKEN}"), HELLO))
    assert "tok-" not in everything_stored() + done.output


def test_a_missing_variable_is_named_before_anything_is_sent(run, serve):
    bot = serve(echo)
    done = run(suite(bot_data(bot, headers_env={"X-Key": "NOT_SET_ANYWHERE"}), HELLO))
    assert (done.code, bot.received) == (2, [])
    assert "NOT_SET_ANYWHERE" in done.output


def test_an_imported_suite_never_reads_the_environment(run, load, serve, monkeypatch):
    monkeypatch.setenv("SERVER_SECRET", TOKEN)
    bot, model = serve(echo), serve(model_handler(lambda *_: verdict(True)))
    provider = provider_data(model, api_key_env="SERVER_SECRET")
    test = case("a", turn("Hi", {"semantic": "Fine?"}))
    load(suite(bot_data(bot, headers_env={"X-Key": "SERVER_SECRET"}), test, providers=[provider]))
    assert run(saved="Suite").code == 0
    assert TOKEN not in str([*bot.received[0].headers.values(), *model.received[0].headers.values()])


def test_credentials_in_an_address_are_stored_encrypted_and_not_exported(run, load, command, serve):
    bot = serve(tattler)
    load(suite(bot_data(bot, url=f"http://user:hunter2hunter2@127.0.0.1:{bot.port}/?lang=en&token={TOKEN}"), HELLO))
    assert run(saved="Suite").code == 0
    assert bot.received[0].query == {"lang": "en", "token": TOKEN}
    assert bot.received[0].headers["Authorization"].startswith("Basic ")
    for text in (everything_stored(), command("export", "Suite").output):
        assert "hunter2" not in text
        assert TOKEN not in text


def test_bot_url_takes_a_saved_bots_secrets_only_to_the_same_place(run, load, serve):
    home, elsewhere = serve(echo), serve(echo)
    load(suite(bot_data(home, url=f"{home.url}/?token={TOKEN}"), HELLO))
    assert run(None, "--bot-url", f"{home.url}/v2", saved="Suite").code == 0
    assert run(None, "--bot-url", f"{elsewhere.url}/", saved="Suite").code == 0
    assert (home.received[0].query, elsewhere.received[0].query) == ({"token": TOKEN}, {})


def test_a_credential_in_a_plain_header_is_refused_without_being_repeated(run, serve):
    done = run(suite(bot_data(serve(echo), headers={"X-Api-Key": TOKEN}), HELLO))
    assert (done.code, "headers_env" in done.output, TOKEN in done.output) == (2, True, False)


def provider_fields(**more):
    return {
        "name": "M",
        "model": "m",
        "url": "http://127.0.0.1:1/v1",
        "timeout": 9,
        "concurrency": 2,
        "max_tokens": 9,
    } | more


@pytest.mark.parametrize(
    ("url", "is_kept"),
    [
        ("http://127.0.0.1:1/other", True),
        ("http://127.0.0.1:2/v1", False),
        ("https://127.0.0.1:1/v1", False),
        ("http://localhost:1/v1", False),
        ("", False),
    ],
)
def test_a_key_is_never_shown_again_and_is_cleared_when_its_destination_changes(admin, url, is_kept):
    admin.post("/models/new/?kind=openai", provider_fields(api_key=KEY))
    page = f"/models/{Provider.objects.get().pk}/"
    assert KEY not in admin.get(page).text + everything_stored()
    admin.post(page, provider_fields(url=url))
    assert Provider.objects.get().secrets == ({"api_key": KEY} if is_kept else {})


def test_another_encryption_key_gives_a_clear_message_and_destroys_nothing(run, load, serve, settings):
    bot = serve(echo)
    load(suite(bot_data(bot, url=f"{bot.url}/?token={TOKEN}"), HELLO))
    right, settings.ENCRYPTION_KEY = settings.ENCRYPTION_KEY, "another"
    assert "encryption key" in run(saved="Suite").output
    settings.ENCRYPTION_KEY = right
    assert Bot.objects.get().secrets == {"query:token": TOKEN}
