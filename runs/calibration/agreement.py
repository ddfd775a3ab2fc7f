"""How often answers match the right ones, and how much can be read into that."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Self

# With fewer different cases, the range round 80% is wider than 15 points on either side.
ENOUGH_CASES = 30
_Z = NormalDist().inv_cdf(0.975)


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% score interval, which unlike the usual one holds for few cases and near 0% and 100%."""
    centre = hits + _Z**2 / 2
    margin = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4)
    low, high = ((centre + side * margin) / (total + _Z**2) for side in (-1, 1))
    return low if hits else 0.0, high if hits < total else 1.0


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@dataclass(frozen=True)
class Agreement:
    """A pass is a yes to the criterion, before `negate`."""

    right_passes: int
    right_failures: int
    wrong_passes: int
    wrong_failures: int
    # No verdict was given. These are in none of the other figures.
    errors: int

    @classmethod
    def of(cls, answers: Iterable[tuple[bool | None, bool]]) -> Self:
        """From each answer and the right one."""
        n = Counter(answers)
        return cls(n[True, True], n[False, False], n[True, False], n[False, True], n[None, True] + n[None, False])

    @property
    def agreed(self) -> int:
        return self.right_passes + self.right_failures

    @property
    def should_pass(self) -> int:
        return self.right_passes + self.wrong_failures

    @property
    def should_fail(self) -> int:
        return self.right_failures + self.wrong_passes

    @property
    def total(self) -> int:
        return self.should_pass + self.should_fail

    @property
    def rate(self) -> str:
        return percent(self.agreed / self.total)

    @property
    def range(self) -> str:
        return " to ".join(map(percent, wilson(self.agreed, self.total)))

    @property
    def rate_of_one_answer(self) -> str:
        """What always giving the commoner answer would score."""
        return percent(max(self.should_pass, self.should_fail) / self.total)

    @property
    def beats_one_answer(self) -> bool:
        return wilson(self.agreed, self.total)[0] > max(self.should_pass, self.should_fail) / self.total
