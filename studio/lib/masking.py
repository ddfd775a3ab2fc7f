"""Keeps credentials out of whatever is stored, logged, exported or shown to a model."""

import base64
import contextlib
import html
import json
import logging
import math
import re
import traceback
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus

from studio.lib.encoded import Encoded
from studio.lib.split_secrets import Span, mask_across_items, mask_across_pieces
from studio.lib.text import quoted, storable

MASK = "[secret]"
# A secret as short as "dev" is masked only where it stands alone, or it would eat into ordinary words.
_SHORT = 8
_TRACED = 32
# What the JSON writers of PHP, Go, Java (Gson) and .NET escape beyond what they must.
_MORE_ESCAPES = [
    {ord("/"): "\\/"},
    {code: f"\\u{code:04x}" for code in b"<>&"},
    {code: f"\\u{code:04x}" for code in b"<>&'="},
    {code: f"\\u{code:04X}" for code in b"<>&'+`"},
]


def _in_json(text: str) -> set[str]:
    escaped = json.dumps(text)[1:-1]
    return {escaped, *map(escaped.translate, _MORE_ESCAPES)}


def _spellings(secret: str) -> Iterator[str]:
    """The secret, the parts of it that are secrets by themselves, and the ways a server may echo each."""
    parts = [secret]
    scheme, _, token = secret.partition(" ")
    if token and scheme.isalpha():
        parts.append(token.strip())
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(token).decode().partition(":")
            parts.append(password or user)
    parts += [value for value in re.findall(r"(?:^|;)\s*[\w.-]+=([^;]+)", secret) if len(value) >= _SHORT]
    for part in filter(str.strip, parts):
        yield from (part, quoted(part)[1:-1], html.escape(part), quote(part), quote(part, safe=""), quote_plus(part))
        for escaped in _in_json(part):
            # A tool's result is often JSON within JSON.
            yield from (escaped, *_in_json(escaped))


def _trace(spelling: str) -> str:
    """A pattern for its letters and digits in their order, which are there however it is quoted or split up."""
    return "".join(f"[^{letter}]*+{letter}" for letter in re.sub("[^A-Za-z0-9]", "", spelling)[-_TRACED:])


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        self._trace: re.Pattern[str] | None = None
        self._issued: dict[str, set[str]] = {}
        self.add(*secrets)

    def add(self, *secrets: str) -> None:
        new = {spelling for secret in secrets for spelling in _spellings(secret)} - self._spellings
        if new:
            self._spellings |= new
            self._trace = re.compile("|".join(sorted(set(map(_trace, self._spellings)))))
            self._pattern = re.compile(
                "|".join(
                    re.escape(s) if len(s) >= _SHORT else rf"(?:(?<!\w)|(?<=\\[nrt])){re.escape(s)}(?!\w)"
                    for s in sorted(self._spellings, key=len, reverse=True)
                )
            )

    def add_issued(self, secret: str) -> None:
        """A cookie or token that a server handed out. A run meets thousands, too many for one pattern."""
        for spelling in _spellings(secret):
            if len(spelling) >= _SHORT:
                self._issued.setdefault(spelling[:_SHORT], set()).add(spelling)

    def text(self, text: str) -> str:
        """The text with secrets masked, and fit for either database."""
        if not (self._issued or self._pattern):
            return storable(text)
        text = mask_across_pieces(text, self._spans, MASK)
        for spelling in self._issued_in(text):
            text = text.replace(spelling, MASK)
        return storable(self._pattern.sub(MASK, text) if self._pattern else text)

    def _issued_in(self, text: str) -> list[str]:
        if not self._issued:
            return []
        starts = (text[at : at + _SHORT] for at in range(len(text) - _SHORT + 1))
        likely = {spelling for start in self._issued.keys() & starts for spelling in self._issued[start]}
        return sorted(likely, key=len, reverse=True)

    def _spans(self, text: str) -> list[Span]:
        patterns = filter(None, [self._pattern, *map(re.escape, self._issued_in(text))])
        return [found.span() for pattern in patterns for found in re.finditer(pattern, text)]

    def value(self, value: Any) -> Any:
        """The same for each text in a JSON value. One that needs no change may be given back itself."""
        return value if self.is_clean(value) else self._masked(value)

    def is_clean(self, value: Any) -> bool:
        return self.encoded_if_clean(value) is not None

    def encoded_if_clean(self, value: Any) -> Encoded | None:
        """Quicker than a walk. It may refuse a clean value, and never passes another."""
        if self._issued:
            return None
        try:
            written = Encoded.of(value)
        except ValueError:
            return None
        if "\\u0000" in written or "NaN" in written or "Infinity" in written:
            return None
        return None if self._trace and ("\\u" in written or self._trace.match(written)) else written

    def _masked(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self._key(key): self._masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            if len(value) > 1 and (self._issued or self._pattern) and not self.is_clean(value):
                value = mask_across_items(value, self._spans, MASK)
            return [self._masked(item) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if self._pattern and type(value) is int and len(str(value)) >= _SHORT and str(value) in self._spellings:
            return MASK
        return value

    def log(self, error: BaseException) -> None:
        logging.getLogger("turnproof").error("%s", self.text("".join(traceback.format_exception(error))))

    def _key(self, key: str) -> str:
        # A short secret such as "name" must not rename the keys that give a record its shape.
        return self.text(key) if len(key) >= _SHORT else storable(key)
