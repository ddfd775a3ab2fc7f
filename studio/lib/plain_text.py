"""Text without its markup and layout."""

import re

_BREAK = re.compile(r"<p[^>]*>|</p>|<br[^>]*>")
_TAG = re.compile(r"<[^>]*>")
_SPACES = re.compile(r"[\s\x00-\x1f\x7f\ufeff]+")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&#39;": "'", "&quot;": '"'}


def plain(text: str) -> str:
    # No tag ends after the last bracket, and looking for one there would take quadratic time.
    head, bracket, tail = text.rpartition(">")
    text = _TAG.sub("", _BREAK.sub(" ", head + bracket)) + tail
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return _SPACES.sub(" ", text).strip()
