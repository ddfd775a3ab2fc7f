"""What a run has spent on models, and the cap that stops it."""

from dataclasses import dataclass

from agents.providers.questions import ModelError


class CapError(ModelError):
    is_providers_fault = False


@dataclass
class Spending:
    max_calls: int | None = None
    max_cost: float | None = None
    calls: int = 0
    cost: float = 0.0
    # Answers from a model whose price is not known, which `cost` leaves out.
    unpriced: int = 0

    def admit(self) -> None:
        """Counts a request that is about to be sent, or raises if the cap forbids it."""
        if self.max_calls is not None and self.calls >= self.max_calls:
            raise CapError(f"The run reached its cap of {self.max_calls:,} model calls.", fatal=True)
        if self.max_cost is not None and self.cost >= self.max_cost:
            raise CapError(f"The run reached its cost cap of ${self.max_cost:g}.", fatal=True)
        self.calls += 1

    def pay(self, cost: float | None) -> None:
        self.cost += cost or 0
        self.unpriced += cost is None
