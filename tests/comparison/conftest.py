import pytest
from aiohttp import web

from runs.models import Run
from tests.support.suites import case, turn


def asks(name, *conditions, **settings):
    """A test that sends its own name, and unless told otherwise wants a yes."""
    return case(name, turn(name, *(conditions or [{"contains": "yes"}])), **settings)


def groups(page):
    return {group.key: [result.name for result in group.results] for group in page.context["groups"]}


@pytest.fixture
def new_bot(serve):
    """It says yes, unless its `says` has other words, a whole answer or a status for the message."""

    def start():
        def answer(received):
            given = bot.says.get(received.json["message"], "yes")
            if isinstance(given, int):
                return web.Response(status=given, text=f"Trouble with {received.json['session']}")
            return given if isinstance(given, dict) else {"replies": [given]}

        bot = serve(answer)
        bot.says = {}
        return bot

    return start


@pytest.fixture
def bot(new_bot):
    return new_bot()


@pytest.fixture
def play(run, bot):
    """Runs a file, or else the saved suite, while the bot says these things. Returns the stored run."""

    def and_fetch(document=None, *options, **says):
        bot.says = says
        finished = run(document, *options, saved=None if document else "Suite")
        assert finished.report, finished.output
        return Run.objects.first()

    return and_fetch


@pytest.fixture
def show(admin):
    def page(thing, **parameters):
        response = admin.get(thing.get_absolute_url(), parameters)
        assert response.status_code == 200
        return response

    return page
