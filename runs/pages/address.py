"""What the run page's address asks for, and the addresses that it links to."""

from dataclasses import dataclass

from django.utils.http import urlencode

from runs.comparison.pairing import TITLES
from runs.models import Run
from studio.lib.web import Request, number, word


@dataclass
class Address:
    run: Run
    compare: str
    show: str
    cause: str
    q: str
    page: int

    @classmethod
    def of(cls, request: Request, run: Run, compare: str, cause: str) -> "Address":
        show = word(request, "show") if word(request, "show") in TITLES else ""
        return cls(run, compare, show, cause, word(request, "q"), max(1, min(number(request, "page") or 1, 100_000)))

    def _chosen(self, *keys: str) -> dict[str, str]:
        return {key: value for key in keys if (value := getattr(self, key))}

    def query(self, **more: str | int) -> str:
        """All that is chosen, for a link to a result."""
        page = {"page": str(self.page)} if self.page > 1 else {}
        query = urlencode(
            self._chosen("compare", "show", "cause", "q") | page | {key: str(value) for key, value in more.items()}
        )
        return query and f"?{query}"

    def _keeping(self, *keys: str) -> str:
        """The run's address, ready for one more parameter."""
        kept = urlencode(self._chosen(*keys))
        return f"{self.run.get_absolute_url()}?{kept}{kept and '&'}"

    @property
    def context(self) -> dict[str, object]:
        return {
            "show": self.show,
            "search": self.q,
            "page": self.page,
            "filters": self.query(),
            "unfiltered_url": self._keeping("compare"),
            "search_url": self._keeping("compare", "show", "cause"),
            "paging_url": self._keeping("compare", "show", "cause", "q"),
        }
