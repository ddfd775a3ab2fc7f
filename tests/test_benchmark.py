"""The benchmark's judgement. It times nothing here."""

import math

import pytest

from benchmarks.commands import RACES, standing
from benchmarks.rounds import Figures, Rounds
from benchmarks.stopwatch import Timing
from benchmarks.work import Work, WrongResultError

OUTCOMES = ["passed"] * 9 + ["failed"]
STATS = {"bot_calls": 40, "bot_peak": 8, "model_calls": 80, "openai_calls": 80, "model_peak": 64}


@pytest.mark.parametrize(
    ("outcomes", "change", "fault"),
    [
        (["passed"] * 10, {}, "verdicts"),
        (["passed"] * 9 + ["error"], {}, "verdicts"),
        (OUTCOMES, {"bot_calls": 39}, "bot calls"),
        (OUTCOMES, {"bot_out_of_order": 1}, "order"),
        (OUTCOMES, {"model_calls": 40, "openai_calls": 40}, "model calls"),
        (OUTCOMES, {"openai_calls": 0}, "wire"),
        (OUTCOMES, {"bot_peak": 9}, "limits"),
        (OUTCOMES, {"model_peak": 65}, "limits"),
    ],
)
def test_work_that_was_done_wrong_is_refused_by_name(outcomes, change, fault):
    Work(10, "openai").verify(OUTCOMES, STATS)
    with pytest.raises(WrongResultError, match=f"^wrong {fault}$"):
        Work(10, "openai").verify(outcomes, STATS | change)


def taking(seconds):
    return lambda bound: Timing(min(seconds, bound), was_stopped=seconds > bound)


def test_a_slow_peer_is_stopped_at_the_bound_and_further_rounds_fit_the_budget():
    peers = {"quick": taking(2), "middling": taking(5), "slow": taking(60)}
    figures = Rounds(3, budget=10, bound=3).play({"ours": taking(20)}, peers)
    assert [str(entry) for entry in figures.values()] == ["20.00 s (1)", "2.00 s (3)", "5.00 s (2)", "6.00 s (stopped)"]


def test_a_wrong_result_in_any_round_leaves_no_figure_and_no_word_on_the_goal():
    rounds = iter([True, False])

    def unsteady(_bound):
        if next(rounds):
            return Timing(9)
        raise WrongResultError("wrong order")

    ours, sound, wrong = Rounds(3, bound=math.inf).play({"ours": taking(1)}, {"a": taking(9), "b": unsteady}).values()
    assert str(wrong) == "**wrong order**"
    assert standing(RACES["plain"], Work(500), ours, {"a": sound, "b": wrong}) == ("", "2×", None)


@pytest.mark.parametrize(
    ("row", "ours", "is_met"),
    [
        ("large", Timing(5, 99), True),
        ("large", Timing(6, 99), False),
        ("large", Timing(5, 150), False),
        ("lifelike", Timing(13.3), True),
        ("lifelike", Timing(13.5), False),
    ],
)
def test_a_goal_is_held_against_the_fastest_and_the_leanest_peer(row, ours, is_met):
    peers = {"fast": Figures([Timing(16, 300)]), "lean": Figures([Timing(40, 100)])}
    assert standing(RACES[row], RACES[row].works(1)[0], Figures([ours]), peers)[2] is is_met
