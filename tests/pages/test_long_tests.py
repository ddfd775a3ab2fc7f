import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.folding import OPEN_AT_ONCE, WHOLE_UP_TO, open_turns
from runs.models import Result


@pytest.fixture
def long_test(load, command):
    """It fails in turn 20 of 30."""
    turns = [{"user": "Hello", "conditions": [{"contains": "zebra", "negate": n != 20}]} for n in range(1, 31)]
    suite = load(
        {"format": 1, "suite": "S", "bot": {"name": "B", "kind": "demo"}, "tests": [{"name": "T", "turns": turns}]}
    )
    assert command("run", "S").code == 1
    return suite.cases.get()


def folded(page):
    return {int(n): outcome for n, outcome in re.findall(r"card folded.*?Turn (\d+)<.*?badge (\w*)", page.text)}


def opened(page):
    return sorted(set(range(1, 31)) - folded(page).keys())


@given(st.integers(1, 60), st.integers(-3, 70), st.none() | st.integers(0, 70))
def test_the_wanted_turn_is_always_among_the_open_ones(count, wanted, first):
    found = open_turns(count, wanted, first)
    assert max(1, min(wanted, count)) in found and found[0] >= 1 and found[-1] <= count
    assert len(found) == (count if count <= WHOLE_UP_TO else OPEN_AT_ONCE)


def test_a_long_test_opens_at_its_failure_and_every_other_turn_shows_its_outcome(admin, long_test):
    for page in map(admin.get, [long_test.get_absolute_url(), Result.objects.get().get_absolute_url()]):
        assert opened(page) == list(range(18, 24))
        assert folded(page) == dict.fromkeys(range(1, 18), "passed") | dict.fromkeys(range(24, 31), "skipped")
    assert opened(admin.get(Result.objects.get().get_absolute_url(), {"turn": 2})) == list(range(1, 7))


def test_the_open_turns_stay_put_until_a_folded_one_is_chosen(admin, long_test):
    turns, url = [None, *long_test.turns.values_list("pk", flat=True)], long_test.get_absolute_url()
    assert opened(admin.get(url, {"first-open": 5, "selected": turns[10]})) == list(range(5, 11))
    asked = {"first-open": 5, "selected": turns[30], "keep-open": turns[6]}
    assert opened(admin.get(url, asked)) == [6, *range(25, 31)]
