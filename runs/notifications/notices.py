"""What a notification says, and how it is written for Slack and for email."""

import html
from collections.abc import Callable
from dataclasses import dataclass, field

from runs.reports.wording import one_line

_JOINER = "\u2060"


@dataclass
class Notice:
    """Only `news` and the labels are Turnproof's own words."""

    subject: str
    news: str
    link: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    # Each has a label, the first few entries, and how many more there are.
    lists: list[tuple[str, list[str], int]] = field(default_factory=list)

    def _lines(self, show: Callable[[str], str]) -> list[str]:
        lines = [f"{label}: {show(value)}" for label, value in self.facts]
        for label, entries, more in self.lists:
            lines += ["", f"{label}:", *(f"• {show(entry)}" for entry in entries)]
            lines += [f"… and {more:,} more"] if more else []
        return lines

    @property
    def slack_text(self) -> str:
        link = f"<{html.escape(self.link, quote=False)}|Open in Turnproof>"
        return "\n".join([f"{_slack_literal(self.subject)} *{self.news}*", link, *self._lines(_slack_literal)])

    @property
    def mail_subject(self) -> str:
        # A mail program would decode "=?" as the start of other text.
        return f"[Turnproof] {one_line(self.subject, 120)} {self.news}".replace("=?", f"={_JOINER}?")

    @property
    def mail_body(self) -> str:
        lines = self._lines(lambda text: one_line(text, 300))
        return "\n".join([f"{one_line(self.subject, 200)} {self.news}.", "", self.link, "", *lines, ""])


def _slack_literal(text: str) -> str:
    """Slack acts on <…> even in code, and has no escape for a backtick. Others that take its format act on a bare @."""
    line = one_line(text, 300).replace("`", "ˋ").replace("@", f"@{_JOINER}")
    return f"`{html.escape(line, quote=False)}`"
