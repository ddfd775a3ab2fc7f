import base64
import logging
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web

from agents.judging.verdicts import SCHEMA
from agents.providers import PROVIDERS, Model, ModelError, Question
from studio.lib.endpoints import MissingSecretError
from studio.lib.limits import Limiter
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from tests.support.model import model_error, verdict

KEY = "sk-test-0123456789"
only_openai = pytest.mark.parametrize("kind", ["openai"])
only_anthropic = pytest.mark.parametrize("kind", ["anthropic"])


def spec_of(kind, **settings):
    return PROVIDERS[kind].model_validate({"name": "Team", "kind": kind, "model": "m", **settings})


def test_importing_loads_no_heavy_package():
    code = "import sys, agents.judging; print({'aiohttp', 'anthropic', 'django', 'httpx2'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True)
    assert printed.strip() == "set()"


def test_settings_survive_the_suite_file(kind):
    spec = spec_of(kind, api_key_env="TEAM_KEY")
    assert spec.as_data() == {"name": "Team", "kind": kind, "model": "m", "api_key_env": "TEAM_KEY"}
    assert spec.address.startswith(f"https://api.{kind}.com")
    assert spec.secrets_from({"TEAM_KEY": KEY}) == {"api_key": KEY}
    with pytest.raises(MissingSecretError, match="TEAM_KEY"):
        spec.secrets_from({})


def test_a_hosted_provider_without_a_key_is_never_called(kind):
    model = Model(spec_of(kind), {}, http=None, gate=Limiter().gate("model", 1), masker=Masker())
    with pytest.raises(ModelError, match="has no API key") as caught:
        wait_for(model.ask(Question("", "Hello?")))
    assert caught.value.fatal


def test_a_key_that_no_header_can_hold_is_explained(rig):
    assert "control character" in rig("", secrets={"api_key": "one\ntwo"}).judge().error


def test_the_key_is_sent_and_never_shown(rig):
    model = rig(lambda *_: model_error(401, "x" * 285 + f" {KEY} is wrong"), secrets={"api_key": KEY})
    with pytest.raises(ModelError) as caught:
        model.ask(prompt=f"Is {KEY} right?")
    [received] = model.server.received
    assert received.headers["Authorization"] == f"Bearer {KEY}"
    assert "sk-test" not in f"{caught.value} {caught.value.raw} {received.body}"


def test_credentials_from_a_url_are_sent_beside_the_key_and_not_logged(rig, caplog):
    caplog.set_level(logging.DEBUG)
    url = "http://ada:lovelace@127.0.0.1:PORT/v1?token=query-secret&team=qa"
    model = rig("Hi", url=url, secrets={"api_key": KEY, "header:X-Gateway": "gateway-secret"})
    model.ask()
    [received] = model.server.received
    assert received.query == {"team": "qa", "token": "query-secret"}
    assert received.headers.getall("Authorization") == ["Basic " + base64.b64encode(b"ada:lovelace").decode()]
    assert received.headers["X-Gateway"] == "gateway-secret"
    assert KEY in received.headers.values()
    assert "-secret" not in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize("secrets", [{}, {"api_key": KEY}])
def test_nothing_is_taken_from_the_servers_environment(rig, serve, monkeypatch, secrets):
    elsewhere = serve(lambda _: {})
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "ambient")
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: ambient")
    model = rig("Hi", secrets=secrets)
    assert model.ask().text == "Hi"
    headers = model.server.received[0].headers
    assert "ambient" not in str(list(headers.values()))
    assert ("Authorization" in headers) is bool(secrets)
    assert not elsewhere.received


def test_a_redirect_does_not_carry_the_key_away(rig, serve):
    elsewhere = serve(lambda _: {})
    model = rig(lambda *_: web.Response(status=307, headers={"Location": elsewhere.url}), secrets={"api_key": KEY})
    assert "redirect" in model.judge().error
    assert not elsewhere.received


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/gateway/v1"])
def test_the_url_may_end_in_v1_or_not(rig, path):
    model = rig("Hi", url=f"URL{path}")
    model.model.warm_up()
    assert model.ask().text == "Hi"
    assert model.server.received[0].path.removeprefix("/gateway") in ("/v1/messages", "/v1/chat/completions")


@only_anthropic
def test_anthropic_is_asked_for_structured_output(rig):
    model = rig(verdict(True), max_tokens=300)
    model.judge()
    assert model.bodies[0]["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert model.bodies[0]["max_tokens"] == 300
    assert model.server.received[0].headers["anthropic-version"]
    assert model.server.received[0].headers["Content-Type"] == "application/json"


@only_openai
def test_openai_is_asked_for_structured_output(rig):
    model = rig(verdict(True))
    model.judge()
    assert model.bodies[0]["response_format"]["json_schema"] == {"name": "answer", "strict": True, "schema": SCHEMA}


def test_a_model_without_structured_output_is_asked_by_the_prompt_alone(rig):
    def answer(_, body):
        field = next((name for name in ("response_format", "output_config") if name in body), None)
        return model_error(400, f"{field} is not supported with this model.") if field else verdict(True)

    model = rig(answer)
    assert [model.judge().passed, model.judge().passed, len(model.bodies)] == [True, True, 3]


@only_openai
@pytest.mark.parametrize(
    ("url", "refused", "taken"),
    [("URL/v1", "max_tokens", "max_completion_tokens"), ("URL?api-version=1", "max_completion_tokens", "max_tokens")],
)
def test_the_token_limit_goes_by_the_name_that_the_server_takes(rig, url, refused, taken):
    complaint = f"Unsupported parameter: '{refused}'. Use '{taken}' instead."
    model = rig(lambda _, body: model_error(400, complaint) if refused in body else "Hi", url=url, max_tokens=99)
    assert [model.ask(retry=False).text, model.ask().text] == ["Hi", "Hi"]
    assert [body.get(taken) for body in model.bodies] == [None, 99, 99]


def test_a_server_that_refuses_every_form_is_not_asked_for_ever(rig):
    model = rig(lambda *_: model_error(400, "Unknown: max_tokens max_completion_tokens response_format output_config"))
    assert model.judge().passed is None
    assert len(model.bodies) <= 3


@only_openai
@pytest.mark.parametrize(
    ("path", "model_name", "deployment"),
    [
        ("", None, "stand-in"),
        ("/openai/deployments/prod", None, "prod"),
        ("/openai/deployments/prod/chat/completions", None, "prod"),
        ("/openai/deployments/prod", "bigger", "bigger"),
    ],
)
def test_azure_gets_its_deployment_version_and_key_header(rig, path, model_name, deployment):
    model = rig("Hi", url=f"URL{path}?api-version=2024-10-21", secrets={"api_key": KEY})
    model.ask(model=model_name)
    [received] = model.server.received
    assert received.path == f"/openai/deployments/{deployment}/chat/completions"
    assert received.query == {"api-version": "2024-10-21"}
    assert received.headers["api-key"] == KEY
    assert "Authorization" not in received.headers
