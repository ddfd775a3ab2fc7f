from datetime import timedelta

import pytest
from aiohttp import web
from django.urls import reverse
from django.utils import timezone

from runs.models import Destination, Schedule
from runs.schedules.rounds import begin_round
from studio.accounts.models import Role
from tests.comparison.conftest import asks, bot, new_bot  # noqa: F401
from tests.people.conftest import inbox  # noqa: F401
from tests.support.suites import suite

SECRET_PATH = "/services/T0AAAA/B0BBBB/xoxSecretPart123"


@pytest.fixture
def author(sign_in):
    return sign_in(Role.AUTHOR)


@pytest.fixture
def saved(load, bot):  # noqa: F811
    return load(suite(bot, asks("A", tags=["smoke"]), asks("B"), asks("C")))


@pytest.fixture
def entries(saved):
    """What a person would put into the form."""
    return {"suite": saved.pk, "bot": saved.bot_id, "every": "hourly", "minute": 0, "time_zone": "Europe/Oslo"}


@pytest.fixture
def make(author, entries):
    def schedule(**changes):
        everyone = list(Destination.objects.values_list("pk", flat=True))
        answer = author.post(reverse("new-schedule"), entries | {"destinations": everyone} | changes)
        assert answer.status_code == 302, answer.text
        return Schedule.objects.latest("pk")

    return schedule


@pytest.fixture
def webhook(serve, admin):
    """A saved destination. It answers with its `statuses` in turn, and then with 200."""

    def answer(received):
        status = server.statuses.pop(0) if server.statuses else 200
        return web.Response(status=status, text="ok" if status == 200 else f"no {received.raw.url} xoxSecretPart123")

    server = serve(answer)
    server.statuses = []
    admin.post(reverse("new-destination") + "?kind=webhook", {"name": "Alerts", "url": server.url + SECRET_PATH})
    return server


def tick():
    """What a worker does on a wake-up from the scheduler."""
    begin_round()()


def make_due(ago=timedelta(0)):
    Schedule.objects.exclude(next_at=None).update(next_at=timezone.now() - ago)


@pytest.fixture
def come_round(bot, work):  # noqa: F811
    """The schedules' time comes while the bot says these things, and all that follows from it is done."""

    def once(**says):
        bot.says = says
        make_due()
        tick()
        work()
        tick()

    return once
