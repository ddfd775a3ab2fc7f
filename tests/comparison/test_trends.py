import re

import pytest

from runs.models import Run
from tests.comparison.conftest import asks
from tests.support.model import model_handler, provider_data, verdict
from tests.support.pages import words
from tests.support.suites import bot_data, suite

PRICES = {"input_price": 1000, "output_price": 5000}


@pytest.fixture
def model(serve):
    return serve(model_handler(lambda *_: verdict(True)))


def plots(page):
    """For each plot, its points: the run that it links to, its words, its style and its height."""
    point = r'<a href="/runs/(\d+)/">\s*<title>.*?: (.*?)</title>.*?class="(solid|hollow)" cx="\S+" cy="(\S+)"'
    return {
        title: [(int(pk), text, style, float(y)) for pk, text, style, y in re.findall(point, svg, re.DOTALL)]
        for title, svg in re.findall(r'aria-label="([^"]+) over runs">(.*?)</svg>', page.text, re.DOTALL)
    }


def test_the_suite_page_plots_its_full_runs_on_the_chosen_bot(load, bot, new_bot, model, play, show):
    tests = asks("A", tags=["smoke"]), asks("B", {"semantic": "Is it kind?"})
    saved = load(suite(bot, *tests, providers=[provider_data(model, **PRICES)]))
    other = load(suite(bot_data(new_bot(), name="Other"), asks("A"), name="Another suite")).bot
    first = play()
    assert "once more to see its pass rate" in words(show(saved))
    play(None, "--tag", "smoke")
    play(None, "--bot", "Other")
    second, third, down = play(A="no"), play(B=502), play(A=502, B=502)
    drawn = plots(show(saved))
    assert drawn["Pass rate"] == [
        (first.pk, "100% (2 of 2)", "solid", 10),
        (second.pk, "50% (1 of 2)", "solid", 40),
        (third.pk, "50% (1 of 2), 1 not checked", "hollow", 40),
    ]
    assert [pk for pk, *_ in drawn["Average reply time"]] == [first.pk, second.pk, third.pk]
    assert [text for _, text, *_ in drawn["Cost of a run"]] == ["$0.20", "$0.20", "$0.00", "$0.00"]
    assert f"Not known for run {down.pk}" in words(show(saved))
    assert plots(show(saved, bot=other.pk)) == {}


def test_without_prices_tokens_are_plotted_and_no_cost_of_zero(load, bot, model, play, show):
    saved = load(suite(bot, asks("A", {"semantic": "Is it kind?"}), providers=[provider_data(model)]))
    play(), play()
    assert [text for _, text, *_ in plots(show(saved))["Tokens in a run"]] == ["120 tokens"] * 2
    assert "$" not in words(show(saved))


def test_tokens_and_cost_are_shown_for_the_run_and_for_each_judge(bot, model, play, admin):
    judges = [{"name": "Kind", "instructions": "Kind?"}, {"name": "Exact", "instructions": "Exact?", "model": "big"}]
    tests = asks("A", {"judge": "Kind"}, {"judge": "Exact"}), asks("B", {"judge": "Kind"}, {"semantic": "Short?"})
    run = play(suite(bot, *tests, providers=[provider_data(model, **PRICES)], judges=judges))
    shown = words(admin.get(f"/runs/{run.pk}/spending/"))
    assert "KindLLM Judge · stand-in 2 240 $0.40" in shown
    assert "ExactLLM Judge · big 1 120 No price" in shown
    assert "Semantic conditionsstand-in 1 120 $0.20" in shown
    assert "leaves out 1 answer" in shown
    for url in (f"/runs/{run.pk}/spending/", run.get_absolute_url(), "/runs/"):
        assert "480 tokens · over $0.60" in words(admin.get(url))


def test_the_axis_of_reply_times_ends_at_a_real_time(load, bot, play, show):
    saved = load(suite(bot, asks("A")))
    play(), play()
    Run.objects.update(reply_seconds=0.0002)
    assert 'text-anchor="end">1 ms<' in show(saved).text
