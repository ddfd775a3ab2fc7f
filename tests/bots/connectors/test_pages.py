import json

import pytest
from django.urls import reverse

from runs.models import Errand
from studio.bots.models import Bot
from studio.suites.models import Turn
from tests.bots.connectors.stand_ins import booking_bot
from tests.bots.connectors.support import KEY, refusal, settings_for
from tests.support.suites import case, suite, turn

KINDS = ["rasa", "openai", "anthropic", "ag-ui", "langgraph"]
URL = "http://127.0.0.1:9"
TOOL = {"name": "pay", "description": "Pays.", "parameters": {"type": "object"}}


def as_shown(response, **typed):
    """What a browser would send for the page's form."""
    data = {}
    for field in response.context["form"]:
        if field.widget_type == "rows":
            for side, cells in zip(("name", "value"), zip(*field.value() or [], strict=True), strict=False):
                data[f"{field.name}-{side}"] = list(cells)
        elif field.value() is not None and field.value() is not False:
            data[field.name] = field.value()
    return data | typed


@pytest.fixture
def submit(admin):
    def new_bot(kind, page="new-bot", **typed):
        blank = admin.get(f"{reverse('new-bot')}?kind={kind}")
        return admin.htmx(f"{reverse(page)}?kind={kind}", as_shown(blank, **settings_for(kind, URL) | typed))

    return new_bot


@pytest.mark.parametrize("kind", KINDS)
def test_an_address_and_a_key_are_enough_and_the_key_is_never_shown_again(admin, submit, kind):
    submit(kind, api_key=KEY)
    bot = Bot.objects.get()
    assert (bot.settings, list(bot.secrets.values())) == (settings_for(kind, URL), [KEY])
    page = admin.get(reverse("bot", args=[bot.pk]))
    assert KEY not in page.text
    admin.htmx(reverse("bot", args=[bot.pk]), as_shown(page, url="http://127.0.0.1:10"))
    assert Bot.objects.get().secrets == {}


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("rasa", {"tracker": False, "pro": True, "headers": {"X-Team": "a"}}),
        ("openai", {"system": " Be\nbrief.", "temperature": 0, "tools": [TOOL | {"result": None}, {"name": "b"}]}),
        ("anthropic", {"stream": True, "max_tokens": 9, "tools": [TOOL | {"result": "42"}]}),
        ("ag-ui", {"reports": ["slots"], "forwarded_props": {"n": 1}, "tools": [TOOL | {"result": {"a": [1]}}]}),
        ("langgraph", {"assistant": "support", "nodes": True}),
    ],
)
def test_saving_the_form_untouched_changes_nothing(admin, load, kind, settings):
    url = reverse("bot", args=[load(suite(settings_for(kind, URL, **settings))).bot.pk])
    admin.htmx(url, as_shown(admin.get(url), name="Renamed"))
    assert Bot.objects.get().settings == settings_for(kind, URL, **settings) | {"name": "Renamed"}


@pytest.mark.parametrize(
    "pasted",
    [
        [{"type": "function", "function": TOOL}],
        {"tools": [{"name": "pay", "description": "Pays.", "input_schema": {"type": "object"}}]},
        TOOL,
    ],
)
def test_tools_are_pasted_as_either_api_has_them(submit, pasted):
    submit("openai", tools=json.dumps(pasted), **{"results-name": "pay", "results-value": '{"paid": true}'})
    assert Bot.objects.get().settings["tools"] == [TOOL | {"result": {"paid": True}}]


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({"tools": "[{"}, "not valid JSON"),
        ({"tools": '[{"name": "a"}, {"description": "b"}]'}, "Tool 2, name: It is required."),
        ({"tools": '[{"name": "a"}, {"name": "a"}]'}, "“a” is there twice"),
        ({"results-name": "pay", "results-value": "1"}, "no tool called “pay”"),
    ],
)
def test_faulty_tools_are_refused_with_the_reason(submit, typed, fault):
    assert fault in submit("anthropic", **typed).text
    assert not Bot.objects.exists()


@pytest.mark.parametrize("kind", KINDS)
def test_a_connection_test_shows_the_reply_or_what_to_check(admin, submit, serve, work, kind):
    for handler in (booking_bot(kind), lambda _: refusal(404, {"detail": "Not Found"})):
        submit(kind, "try-new-bot", url=serve(handler).url, trial="book")
    work()
    good, bad = (admin.get(reverse("errand", args=[errand.pk])).text for errand in Errand.objects.order_by("pk"))
    assert all(words in good for words in ("✓ Connected", "Booked.", "It reports tool calls", " no "))
    assert all(words in bad for words in ("Not connected", "answered 404", "address", "It said: Not Found"))


ARGUMENTS = {"kind": "tool", "tool": "pay", "entry": "json", "json": '{"sum": 5}'}


@pytest.mark.parametrize(
    ("kind", "settings", "condition", "warning"),
    [
        ("rasa", {}, ARGUMENTS, "actions have no arguments"),
        ("rasa", {"pro": True}, ARGUMENTS, None),
        ("rasa", {}, {"kind": "slot"}, None),
        ("rasa", {"tracker": False}, {"kind": "slot"}, "slots are in its tracker"),
        ("openai", {}, {"kind": "slot"}, "The Chat Completions API has no slots."),
        ("anthropic", {}, {"kind": "event"}, "The Messages API has no events."),
        ("ag-ui", {}, {"kind": "button"}, "AG-UI has no buttons."),
        ("langgraph", {}, {"kind": "button"}, "LangGraph has no buttons."),
    ],
)
def test_the_editor_warns_before_a_condition_that_could_never_be_checked(
    admin, load, kind, settings, condition, warning
):
    load(suite(settings_for(kind, URL, **settings), case("Test", turn())))
    preview = admin.htmx(reverse("preview-condition", args=[Turn.objects.get().pk]), condition)
    assert (preview.status_code, "Could never be checked" in preview.text) == (200, warning is not None)
    assert (warning or "") in preview.text
