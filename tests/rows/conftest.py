import pytest

from runs.models import Run
from studio.suites.models import Case
from tests.support.suites import case, echo, suite, turn

CITIES = [{"id": "o", "city": "Oslo"}, {"id": "l", "city": "Lima"}, {"id": "p", "city": "Pune"}]


def trips(bot, rows=CITIES, **more):
    said = turn("Fly to {{ city }}", {"slot": "word", "value": "{{ city }}"})
    return suite(bot, case("Trip", said, rows=rows), **more)


@pytest.fixture
def bot(serve):
    """It gets the cities in `mishears` wrong."""

    def answer(received):
        reply = echo(received)
        return reply | {"slots": {"word": "?"}} if reply["slots"]["word"] in server.mishears else reply

    server = serve(answer)
    server.mishears = set()
    return server


@pytest.fixture
def trip(load, bot):
    load(trips(bot))
    return Case.objects.get()


@pytest.fixture
def play(admin, work):
    """Posts to an address that starts a run, and gives that run once it has finished."""

    def post(url, **data):
        admin.htmx(url, data)
        work()
        return Run.objects.first()

    return post


def outcomes(run):
    return list(run.results.values_list("name", "status"))
