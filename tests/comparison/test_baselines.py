import re

import pytest

from runs.models import Run
from studio.accounts.models import Role
from studio.bots.models import Bot
from tests.comparison.conftest import asks, groups
from tests.support.pages import words
from tests.support.suites import bot_data, suite


@pytest.fixture
def saved(load, bot):
    return load(suite(bot, asks("A", tags=["smoke"]), asks("B")))


@pytest.fixture
def cancelled(saved, admin):
    def start_and_cancel():
        admin.post(f"/suites/{saved.pk}/run/")
        admin.post(f"/runs/{Run.objects.first().pk}/cancel/")
        return Run.objects.first()

    return start_and_cancel


def test_the_default_is_the_last_full_run_on_that_bot(saved, play, show, admin, work, cancelled, load, new_bot):
    oldest, last = play(), play()
    play(None, "--tag", "smoke")
    admin.post(f"/suites/{saved.pk}/run/", {"scope": "selection", "case": saved.cases.first().pk})
    admin.post(f"/runs/{last.pk}/regrade/")
    work()
    cancelled()
    elsewhere = new_bot()
    load(suite(bot_data(elsewhere, name="Other"), asks("A"), name="Another suite"))
    play(None, "--bot", "Other")
    play(None, "--bot-url", f"{elsewhere.url}/chat")
    admin.post(f"/suites/{saved.pk}/run/")
    newest = play()
    assert [show(run).context["other"] for run in (oldest, last, newest)] == [None, oldest, last]
    assert f"Compared with run {last.pk}, the last full run on this bot" in words(show(newest))


def test_a_file_is_compared_with_that_suite_file_at_that_address(saved, play, show, bot, new_bot):
    document = suite(bot, asks("A"))
    first = play(document)
    moved = play(document, "--bot-url", f"{new_bot().url}/chat")
    play(document | {"suite": "Another suite"})
    of_the_saved_suite = play()
    again = play(document, A="no")
    assert [show(run).context["other"] for run in (moved, of_the_saved_suite, again)] == [first, None, first]
    assert groups(show(again)) == {"newly-failing": ["A"]}
    assert groups(show(again, compare=of_the_saved_suite.pk)) == {"newly-failing": ["A"], "removed": ["B"]}


def test_a_pinned_baseline_holds_for_later_runs_until_it_is_moved_or_unpinned(saved, play, show, admin):
    first, second, third, fourth = play(), play(), play(), play()

    def others():
        return [show(run).context["other"] for run in (second, third, fourth)]

    admin.post(f"/runs/{first.pk}/baseline/")
    assert others() == [first, first, first]
    assert "the pinned baseline" in words(show(fourth))
    admin.post(f"/runs/{second.pk}/baseline/")
    assert (others(), Run.objects.get(is_baseline=True)) == ([first, second, second], second)
    admin.post(f"/runs/{second.pk}/baseline/?unpin=1")
    assert others() == [first, second, third]


def test_only_an_author_pins_and_only_a_full_finished_run(saved, play, admin, sign_in, cancelled):
    assert sign_in(Role.REVIEWER).post(f"/runs/{play().pk}/baseline/").status_code == 403
    refused = {"cut short cannot": cancelled(), "Only a run of the whole suite": play(None, "--tag", "smoke")}
    admin.post(f"/suites/{saved.pk}/run/")
    refused["once it has finished"] = Run.objects.first()
    for reason, run in refused.items():
        assert reason in admin.post(f"/runs/{run.pk}/baseline/", follow=True).text
    assert not Run.objects.filter(is_baseline=True).exists()


def test_a_regrade_is_compared_with_its_source_unless_that_was_cut_short(saved, play, show, admin, work, cancelled):
    source, last, cut = play(), play(), cancelled()
    saved.cases.get(name="B").discard()
    for run in (source, cut):
        admin.post(f"/runs/{run.pk}/regrade/")
    work()
    of_cut, of_source = Run.objects.all()[:2]
    assert (show(of_source).context["other"], show(of_cut).context["other"]) == (source, last)
    assert groups(show(of_source)) == {"removed": ["B"], "passed": ["A"]}


def test_a_run_on_another_bot_can_be_chosen_and_every_link_keeps_it(saved, play, show, load, new_bot, admin):
    load(suite(bot_data(new_bot(), name="Other"), asks("A"), name="Another suite"))
    other = play(None, "--bot", "Other")
    admin.post(f"/suites/{saved.pk}/run/", {"bot": Bot.objects.get(name="Bot").pk})
    going, run = Run.objects.first(), play(A="no", B="no")
    page = show(run, compare=other.pk)
    assert groups(page) == {"newly-failing": ["A", "B"]}
    assert f"The bot is “Bot”. It was “Other” in run {other.pk}." in words(page)
    links = re.findall(rf'hx-get="(/runs/{run.pk}/[^"]*)"', page.text)
    assert len(links) > 5
    assert all(f"compare={other.pk}" in link for link in links)
    assert f"compare={other.pk}" in show(going, compare=other.pk).context["poll_url"]
    assert "came after this one" in words(show(other, compare=run.pk))


def test_comparing_can_be_switched_off_and_a_wrong_number_is_named(saved, play, show):
    first, run = play(), play(A="no")
    assert groups(show(run, compare="none")) == {"failed": ["A"], "passed": ["B"]}
    for asked, refusal in (("999", "no run “999”"), ("<b>", "no run “<b>”"), (run.pk, "compared with itself")):
        page = show(run, compare=asked)
        assert (page.context["other"], refusal in words(page)) == (first, True)


@pytest.mark.parametrize("is_a_file", [False, True])
def test_a_run_at_another_address_is_compared_with_the_bot_at_its_usual_one(
    load, bot, new_bot, play, show, admin, is_a_file
):
    document, preview = suite(bot, asks("A")), new_bot()
    load(document)
    target, elsewhere = document if is_a_file else None, ("--bot-url", f"{preview.url}/chat")
    preview.says = {"A": "no"}
    early, later = play(target, *elsewhere), play(target, *elsewhere)
    assert show(later).context["other"] == early
    usual = play(target)
    first, second = play(target, *elsewhere), play(target, *elsewhere)
    assert [groups(show(run)) for run in (first, second)] == [{"newly-failing": ["A"]}] * 2
    summary = admin.get(f"/runs/{second.pk}/download/markdown/").text
    assert f"run {usual.pk}, the last full run on Bot at its usual address: 1 newly failing" in summary
    admin.htmx(f"/runs/{first.pk}/baseline/")
    assert show(second).context["other"] == first


def test_the_compare_menu_offers_the_suites_other_runs_for_the_open_result(load, bot, play, admin):
    load(suite(bot, asks("A")))
    first, _, last = play(), play(), play()
    result = last.results.get()
    offered = admin.get(f"/runs/{last.pk}/others/", {"result": result.pk}).text
    assert re.findall(r'href="([^"]+)"', offered) == [f"{result.get_absolute_url()}?compare={first.pk}"]
