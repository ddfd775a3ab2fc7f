"""Botium's ways of matching text, as conditions and as patterns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from studio.exchange.importers.botium.memory import Gap, Pieces, known
from studio.exchange.source import Spot
from studio.lib.plain_text import plain

MOST_WILDCARDS = 10
ANYTHING = ".*"
_MODE = re.compile(r"(wildcard|wildcardExact|include|equals|regexp)(IgnoreCase)?|(wildcard|include)(LowerCase)")
_SPECIAL = re.compile(r"[\\^$*+?.()|\[\]{}]")
_JAVASCRIPT = re.compile(r"\\k<(\w+)>|\\.|\[\^\]|\[(?:\\.|[^\]\\])+\]?|\(\?<(?![=!])", re.DOTALL)
_WORD_CLASS = re.compile(r"\\[wWbB]")


def _escaped(text: str) -> str:
    """re.escape would also escape spaces, which is hard to read."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _from_javascript(pattern: str) -> str:
    def translated(found: re.Match[str]) -> str:
        return f"(?P={found[1]})" if found[1] else {"[^]": r"[\s\S]", "(?<": "(?P<"}.get(found[0], found[0])

    return _JAVASCRIPT.sub(translated, pattern)


@dataclass
class Match:
    """Some text must match one of the alternatives."""

    pattern: str
    ignore_case: bool = False
    negate: bool = False
    # "contains" or "exact", and the text, where that says the same more simply.
    simple: tuple[str, str] | None = None

    @property
    def for_utterance(self) -> dict[str, Any]:
        key, text = self.simple or ("regex", self.pattern)
        return {key: text, "ignore_case": self.ignore_case, "negate": self.negate}

    @property
    def for_button(self) -> dict[str, Any]:
        key, text = self.simple if self.simple and self.simple[1].strip() else ("regex", self.pattern)
        how = "equals" if key == "exact" else key
        return {"button": text, "match": how, "ignore_case": self.ignore_case, "negate": self.negate}

    @property
    def lookahead(self) -> str:
        """Holds at the start of a line that meets it."""
        return f"(?{'!' if self.negate else '='}.*(?{'i' if self.ignore_case else ''}:{self.pattern}))"


class Mode:
    def __init__(self, name: str, *, is_plain: bool) -> None:
        found = _MODE.fullmatch(name)
        self.name = (found[1] or found[3]) if found else "equals"
        self.ignore_case = bool(found and (found[2] or found[4]))
        self._is_plain = is_plain
        self._is_whole = self.name in ("equals", "wildcardExact")

    def any_of(self, alternatives: Sequence[Pieces], at: Spot, *, negate: bool) -> Match:
        patterns = list(dict.fromkeys(self._pattern(pieces, at) for pieces in alternatives))
        simple = self._simple(alternatives[0]) if len(patterns) == 1 else None
        return Match("|".join(patterns), self.ignore_case, negate, simple)

    def not_all_of(self, alternatives: Sequence[Pieces], at: Spot) -> Match:
        skip = ANYTHING if self._is_plain else r"[\s\S]*"
        pattern = "".join(f"(?={skip}(?:{self._pattern(pieces, at)}))" for pieces in alternatives)
        return Match(f"^{pattern}", self.ignore_case, negate=True)

    def _simple(self, pieces: Pieces) -> tuple[str, str] | None:
        if (text := known(pieces)) is None or self.name == "regexp":
            return None
        text = text.strip("*") if self.name == "wildcard" else text
        has_wildcard = self.name.startswith("wildcard") and "*" in text
        if has_wildcard or not (text or self._is_whole) or (self._is_plain and plain(text) != text):
            return None
        return "exact" if self._is_whole else "contains", text

    def _pattern(self, pieces: Pieces, at: Spot) -> str:
        stars = sum(piece.count("*") for piece in pieces if isinstance(piece, str))
        if self.name.startswith("wildcard") and stars > MOST_WILDCARDS:
            raise at.error(f"This has {stars} wildcards (*), and Botium allows {MOST_WILDCARDS}.")
        pattern = "".join(piece.pattern if isinstance(piece, Gap) else self._literal(piece) for piece in pieces)
        if self.name == "regexp":
            pattern = _from_javascript(pattern)
            # JavaScript's word characters are ASCII. The flag that says so also stops other letters from folding.
            if _WORD_CLASS.search(pattern) and (pattern.isascii() or not self.ignore_case):
                pattern = f"(?a:{pattern})"
        return f"^{pattern}$" if self._is_whole else pattern or ANYTHING

    def _literal(self, text: str) -> str:
        if self.name == "regexp":
            return text
        return ANYTHING.join(map(_escaped, text.split("*") if self.name.startswith("wildcard") else [text]))
