"""The editor's poll answers 204 only while nothing that the page shows has changed."""

import html
import re

import pytest
from django.db.models.functions import Now

from runs.latest import Latest
from runs.models import RUNNING, Process, Result, Talk, TurnResult
from tests.support.suites import case, echo, suite, turn


@pytest.fixture
def edited(load, serve):
    test = case("a", turn("{{ word }}", {"contains": "said"}), rows=[{"word": "one"}, {"word": "two"}])
    return load(suite(serve(echo), test)).cases.get()


def poll_in(page):
    return html.unescape(re.search(r'hx-get="([^"]*/poll/[^"]*)"', page.text)[1])


def a_worker_starts(test):
    Process.objects.create(token="w", name="w", is_worker=True, seen_at=Now())


def it_is_claimed(test):
    Result.objects.filter(position=0).update(status=RUNNING)


def a_turn_is_stored(test):
    stored = {"attempt": 1, "position": 0, "is_altered": False, "verdicts": [], "evidence": {}}
    TurnResult.objects.create(result=Result.objects.get(position=0), outcome="error", **stored)


def another_row_ends(test):
    Result.objects.filter(position=1).update(status="passed")


def the_talk_goes_on(test):
    Talk.objects.create(case=test, bot=test.suite.bot)


@pytest.mark.parametrize(
    ("action", "news"),
    [
        *(("run", news) for news in (a_worker_starts, it_is_claimed, a_turn_is_stored, another_row_ends)),
        *(("say", news) for news in (a_worker_starts, the_talk_goes_on)),
    ],
)
def test_a_poll_is_idle_until_there_is_news(admin, edited, action, news):
    poll = poll_in(admin.htmx(f"/tests/{edited.pk}/{action}/", {"user": "three"}))
    assert admin.get(poll).status_code == 204
    news(edited)
    assert admin.get(poll_in(admin.get(poll))).status_code == 204


@pytest.mark.parametrize("action", ["run", "say"])
def test_work_that_ends_while_the_page_is_drawn_is_not_missed(admin, edited, work, action):
    admin.htmx(f"/tests/{edited.pk}/{action}/", {"user": "three"})
    latest = Latest(edited, edited.suite.bot)
    work()
    page = admin.get(f"/tests/{edited.pk}/poll/", {"seen": latest.cursor})
    assert latest.is_changing and "You said: one" in page.text and "/poll/" not in page.text
