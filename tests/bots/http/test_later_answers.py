"""The first answer that is mapped seldom has a tool call in it."""

import html
import json
import re

import pytest
from aiohttp import web

from runs.models import Run
from studio.accounts.models import Role
from studio.bots.connectors.http.guessing import guess_mapping
from studio.bots.connectors.http.preview import Trial
from studio.bots.connectors.http.reading import read_mapped
from studio.bots.models import Bot
from studio.suites.models import Case
from tests.support.suites import bot_data, case, suite, turn

MAPPING = {"replies": "$.text", "tool_calls": "$.actions", "tool_arguments": "$.arguments"}
FORM = {f"mapping_{key}": path for key, path in MAPPING.items()}
PAY = {"name": "pay", "arguments": {"sum": 3}}


def answer(*calls):
    return {"text": "All done", "actions": list(calls)}


def guessed(first):
    return guess_mapping(first, "json", "Hello", "")


def refitted(mapping, later):
    return Trial(200, json.dumps(later), True, False, "Pay", "", False).refit(mapping)


@pytest.mark.parametrize("call", [{"name": "pay", "args": {"sum": 3}}, {"tool": "pay", "input": '{"sum": 3}'}])
def test_calls_with_usual_keys_are_read_though_none_was_seen(call):
    assert read_mapped(answer(call), guessed(answer()), []).tool_calls == [PAY]


@pytest.mark.parametrize(
    "call", [{"fn": "pay", "type": "call", "id": "c1", "with": {"sum": 3}}, {"type": "function", "function": PAY}]
)
def test_calls_with_other_keys_are_an_error_until_an_answer_shows_them(call):
    mapping = guessed(answer())
    with pytest.raises(ValueError, match="has no name"):
        read_mapped(answer(call), mapping, [])
    assert refitted(mapping, answer(call))
    assert read_mapped(answer(call), mapping, []).tool_calls == [PAY]
    assert not refitted(mapping, answer(call)) and not refitted(mapping, answer())


def test_a_name_is_not_guessed_among_several_texts_and_a_choice_that_works_stays():
    call = {"was": "pay", "wer": "till", "mit": {}}
    assert guessed(answer(call)).tool_name == "$.name"
    mapping = guessed(answer(call | {"name": "Paying"}))
    mapping.tool_name = "$.was"
    assert not refitted(mapping, answer(call | {"name": "Paying"}))


@pytest.mark.parametrize(
    ("context", "slots"),
    [
        ({"memory": {"size": "L"}}, {"size": "L"}),
        ({"slots": {"size": "L"}, "turn": 3}, {"size": "L"}),
        ({"parameters": {"a": 1}, "size": "L"}, {"parameters": {"a": 1}, "size": "L"}),
    ],
)
def test_slots_are_found_inside_a_wrapper(context, slots):
    first = {"text": "All done", "context": context}
    assert read_mapped(first, guessed(first), []).slots == slots


def settings_link(page):
    found = re.search(r'href="([^"]+)">Check the bot’s settings', page.text)
    return found and html.unescape(found[1])


def open_mapper(admin, link):
    url = re.search(r'hx-post="([^"]+/answer/[^"]+)"', admin.get(link).text)[1]
    return admin.htmx(html.unescape(url), FORM)


@pytest.fixture
def till(serve, load):
    """Only the second message of a session makes it call a tool."""

    def respond(received):
        if received.json["message"] == "Down":
            return web.Response(status=502)
        return answer(*[{"fn": "pay", "with": {"sum": 3}}] * (len(server.received) == 2))

    server = serve(respond)
    load(suite(bot_data(server, mapping=MAPPING), case("Pays", turn("Hi"), turn("Pay", {"tool": "pay"}))))
    return server


def test_a_runs_unreadable_answer_is_mapped_without_calling_the_bot_and_saving_leads_back(till, run, admin, sign_in):
    assert run(saved="Suite").outcomes == ["error"]
    result = Run.objects.get().results.get().get_absolute_url()
    assert not settings_link(sign_in(Role.AUTHOR).get(result))
    link = settings_link(admin.get(result))
    mapper = open_mapper(admin, link)
    assert mapper.context["reply"].tool_calls == [PAY] and 'value="$.fn"' in mapper.text
    clicked = admin.htmx(mapper.context["mapping_url"], FORM | {"target": "tool_name", "pick": '["actions", 0, "fn"]'})
    assert 'value="$.fn"' in clicked.text and 'id="mapper"' not in clicked.text
    assert len(till.received) == 2
    assert admin.htmx(link, {"name": "Bot", "url": till.url, "timeout": 5, "concurrency": 1})["HX-Redirect"] == result


def test_a_refusal_has_nothing_to_map_and_no_link_leads_out_of_the_studio(till, admin, work):
    test, bot = Case.objects.get(), Bot.objects.get()
    test.turns.all().delete()
    admin.htmx(f"/tests/{test.pk}/say/", {"user": "Down"})
    work()
    assert open_mapper(admin, settings_link(admin.get(test.get_absolute_url()))).status_code == 204
    for elsewhere in ("https://example.com/", "//example.com/", "suites"):
        assert admin.get(bot.get_absolute_url(), {"next": elsewhere}).context["back"] == "/bots/"
        assert admin.htmx(f"/bots/{bot.pk}/answer/", {"answer": elsewhere}).status_code == 404
