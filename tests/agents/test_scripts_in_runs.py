import json

import pytest
from django.urls import reverse

from agents.models import AllowedHost, WeakIsolationConsent
from agents.sandbox import Isolation
from agents.sandbox.scripts import Scripts
from runs.models import Result, TurnResult
from studio.accounts.models import Role
from tests.support.model import model_error, prompt_of
from tests.support.suites import bot_data, case, turn

SECRET = "tok-5f3a9c1d7e"


@pytest.fixture
def scripted(document):
    """A suite with one test for each script."""

    def make(*codes, **settings):
        scripts = [{"name": f"S{n}", "code": code, **settings} for n, code in enumerate(codes)]
        return document(*({"script": script["name"]} for script in scripts), scripts=scripts)

    return make


def allow_host(admin, host, pk=None, **fields):
    url = reverse("host", args=[pk]) if pk else reverse("new-host")
    return admin.htmx(url, {"host": host} | {key.replace("__", "-"): value for key, value in fields.items()})


def test_only_the_four_return_forms_are_verdicts(run, scripted):
    returns = ["True", "False", 'True, "fine"', '(False, "late")', '"False"', "None", "1"]
    finished = run(scripted(*(f"return {value}" for value in returns)))
    assert finished.outcomes == ["passed", "failed", "passed", "failed", "error", "error", "error"]
    assert [condition["message"] for condition in finished.conditions[2:4]] == ["fine", "late"]


def test_a_script_reads_the_whole_context_and_what_it_prints_is_kept(run, document):
    names = "state.slots, state.latest_message, [t.user for t in state.turns], bot_utterances, events, variables"
    code = f"import json\nstate = conversation_state\nprint(json.dumps([{names}, llm_api]))\nreturn True"
    test = case("T", turn("one"), turn("two", {"script": "S", "variables": {"b": 3}}))
    finished = run(document(scripts=[{"name": "S", "code": code, "variables": {"a": 1, "b": 2}}], tests=[test]))
    events = [
        {"type": "tool_call", "name": "note", "arguments": {"word": "two"}},
        {"type": "slot", "name": "word", "value": "two"},
        {"type": "intent", "name": "chat"},
    ]
    expected = [{"word": "two"}, "two", ["one", "two"], ["You said: two"], events, {"a": 1, "b": 3}, None]
    assert json.loads(finished.conditions[0]["printed"]) == expected


def test_a_script_that_hogs_floods_or_crashes_is_its_own_error_and_the_run_goes_on(run, scripted):
    codes = ["x = 'a' * 10**10", "while True: print('a' * 1000)", "x = 1\nraise ValueError('no')", "return True"]
    finished = run(scripted(*codes))
    assert finished.outcomes == ["error", "error", "error", "passed"]
    assert finished.conditions[2]["message"].startswith("Line 2:")


def test_a_script_is_an_error_on_a_bot_that_does_not_report_what_it_needs(run, scripted, serve):
    bot = serve(lambda _: {"replies": ["Hi"], "tool_calls": []})
    [condition] = run(scripted("return True", needs=["events", "tool_calls"]) | {"bot": bot_data(bot)}).conditions
    assert condition["outcome"] == "error"
    assert condition["message"] == "The script needs events, which the bot did not report."


def test_llm_api_asks_the_scripts_model_and_its_failure_is_an_error(run, scripted, model):
    model.answer = lambda prompt, _: model_error(400) if "broken" in prompt else '{"n": 2}'
    codes = ["return True, llm_api.complete('a')", "return llm_api.complete_json('b')['n'] == 2"]
    codes.append("try:\n    llm_api.complete('broken')\nexcept Exception:\n    pass\nreturn True")
    finished = run(scripted(*codes, provider="Stand-in", model="small", temperature=0.5))
    assert finished.outcomes == ["passed", "passed", "error"]
    assert finished.conditions[0]["message"] == '{"n": 2}'
    assert {(got.json["model"], got.json["temperature"]) for got in model.received} == {("small", 0.5)}
    assert sum("one JSON value" in str(got.json["messages"]) for got in model.received) == 1


def test_a_file_run_reaches_only_the_hosts_on_its_command_line(run, scripted, serve, admin):
    outside = serve(lambda _: {"ok": True})
    allow_host(admin, f"127.0.0.1:{outside.port}")
    content = scripted(f"return http.get('{outside.url}').json()['ok']")
    assert (run(content).outcomes, outside.received) == (["error"], [])
    assert run(content, "--allow-host", f"127.0.0.1:{outside.port}").outcomes == ["passed"]


def test_a_refused_host_links_to_the_page_where_an_admin_allows_it(run, load, scripted, serve, admin):
    outside = serve(lambda got: {"echo": got.headers["X-Key"]})
    load(scripted(f"print(http.get('{outside.url}').text)\nreturn True"))
    assert run(saved="Suite").outcomes == ["error"]
    assert "See what scripts may do" in admin.get(Result.objects.get().get_absolute_url()).text

    allow_host(admin, f"127.0.0.1:{outside.port}", secret_headers__name="X-Key", secret_headers__value=SECRET)
    assert run(saved="Suite").conditions[0]["printed"] == '{"echo": "[secret]"}\n'
    assert outside.received[0].headers["X-Key"] == SECRET
    host = AllowedHost.objects.get()
    shown = admin.get(reverse("script-access")).text + admin.get(reverse("host", args=[host.pk])).text
    assert "X-Key" in shown
    assert SECRET not in shown + host.sealed_secrets


def test_a_secret_that_the_bot_echoes_never_reaches_a_script_its_output_or_its_model(run, scripted, serve, model):
    bot = serve(lambda got: {"replies": [got.query["token"]], "slots": {"key": got.query["token"]}})
    code = "said = bot_utterances[0]\nprint(said, said.upper(), conversation_state.slots['key'][::-1])\n"
    content = scripted(code + "llm_api.complete(said.upper())\nreturn False, said", provider="Stand-in")
    finished = run(content | {"bot": bot_data(bot, url=f"{bot.url}/chat?token={SECRET}")})
    assert finished.conditions[0]["printed"] == "[secret] [SECRET] ]terces[\n"
    stored = json.dumps([finished.report, list(TurnResult.objects.values()), prompt_of(model.received[0].json)])
    assert SECRET not in stored.lower()


def test_a_hosts_secrets_can_be_replaced_and_removed_but_not_moved(admin):
    allow_host(admin, " API.Example.com ", secret_headers__name=["A", "B", "C"], secret_headers__value=["1", "2", "3"])
    pk = AllowedHost.objects.get(host="api.example.com").pk
    allow_host(admin, "other.example.com", pk, secret_headers__name="a", secret_headers__value="4", forget="header:B")
    assert AllowedHost.objects.get(host="api.example.com").secrets == {"header:C": "3", "header:a": "4"}
    assert "allowed already" in allow_host(admin, "api.example.com").text
    assert "without http://" in allow_host(admin, "https://example.com/api").text
    admin.post(reverse("delete-host", args=[pk]))
    assert not AllowedHost.objects.exists()


def test_only_admins_change_what_scripts_may_do(sign_in):
    author, pk = sign_in(Role.AUTHOR), AllowedHost.objects.create(host="example.com").pk
    urls = [reverse("new-host"), reverse("script-consent"), reverse("host", args=[pk])]
    assert {author.post(url).status_code for url in [*urls, reverse("delete-host", args=[pk])]} == {403}


def test_without_seccomp_scripts_are_off_until_an_admin_who_was_told_agrees(run, scripted, admin, monkeypatch):
    async def weak(_):
        return Isolation(False, "This system has no seccomp.")

    monkeypatch.setattr(Scripts, "isolation", weak)
    assert run(scripted("return True")).outcomes == ["error"]
    assert "See what scripts may do" in admin.get(Result.objects.get().get_absolute_url()).text
    assert "Scripts are off.</span> This system has no seccomp." in admin.get(reverse("script-access")).text
    admin.post(reverse("script-consent"), {"agree": "on"})
    assert WeakIsolationConsent.objects.get().given_by == "Test admin"
    assert run(scripted("return True")).outcomes == ["passed"]
    admin.post(reverse("script-consent"))
    assert run(scripted("return True")).outcomes == ["error"]
