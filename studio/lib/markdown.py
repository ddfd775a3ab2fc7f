"""Which parts of a bot's message are Markdown, and which are its words.

Conditions check the message as it was sent, so every character keeps its place: a layout is the message cut into
stretches, with tags between them. No tag holds anything of the bot's but a link's address and an item's number.
"""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# Past these a message is shown as it was sent, since parsing would hold up the page.
MOST_CHARACTERS, MOST_SIGNS, _MOST_CELLS = 50_000, 4000, 8000
_SIGNS = "*_`~![|>\\\n"
_INLINE = re.compile(r"\*|`|~~|\]\(|\b_")
_BLOCK = re.compile(r"^ *(?:[-+>#]|\d+[.)] )|\|", re.MULTILINE)
# Sums (2*3*4), names (__init__) and masked numbers (***-**-1234), which Markdown would take for emphasis.
_NO_EMPHASIS = re.compile(r"(?<=[A-Za-z0-9)])\*+(?=[A-Za-z0-9(])|_{2,}|(?<!\w)\*+(?:[-./]\*+)+|\*{4,}")
_ADDRESS = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
_DESTINATION = re.compile(r"\]\((?:[^()]|\([^()]*\))*\)")
_GAP = re.compile(r"[\s|]")
_LINK = '<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer nofollow"{1}>'
_OF_PLAIN_TEXT = {"paragraph_open", "paragraph_close", "inline", "text", "text_special", "softbreak", "hardbreak", "hr"}


class Stretch(NamedTuple):
    start: int
    end: int
    is_shown: bool


class _WordsLostError(Exception):
    """Markdown would hide or change some, as it does with the cells of a row that is wider than its table."""


def _keep_signs(state: "StateInline", silent: bool) -> bool:
    if found := _NO_EMPHASIS.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # These would change text that was not meant as Markdown, and text_join would lose where an escape stood.
    parser.disable(["code", "lheading", "reference", "entity", "autolink", "text_join"])
    parser.inline.ruler.before("emphasis", "keep_signs", _keep_signs)
    parser.validateLink = lambda url: bool(_ADDRESS.match(url))  # type: ignore[method-assign]
    return parser


def _flat(tokens: Iterable["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        if token.type == "inline":
            yield from token.children or ()


def _tag(token: "Token") -> str:
    # A heading of the bot's is not one of the page's.
    name = "p" if token.type.startswith("heading") else token.tag
    if token.nesting < 0:
        return f"</{name}>"
    attributes = {
        "heading_open": ' class="title"',
        "table_open": ' tabindex="0"',
        "list_item_open": f' value="{token.info}"' if token.info else "",
    }.get(token.type, "")
    if side := str(token.attrs.get("style", "")).removeprefix("text-align:"):
        attributes = f' class="to-{side}"'
    return f"<{name}{attributes}{' dir=auto' if token.block and not token.level else ''}>"


class _Layout:
    """The parser does not say where it found a word, so each is looked for after the last."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.parts: list[str | Stretch] = []

    def hide(self, end: int) -> None:
        if end > self.at:
            self.parts.append(Stretch(self.at, end, False))
            self.at = end

    def reach(self, words: str) -> int:
        """Hides the signs before the words, and says where these end."""
        start = self.text.find(words, self.at)
        if start < 0 or any(map(str.isalnum, self.text[self.at : start])):
            raise _WordsLostError
        self.hide(start)
        return start + len(words)

    def show(self, words: str) -> None:
        if words:
            end = self.reach(words)
            self.parts.append(Stretch(self.at, end, True))
            self.at = end

    def end_link(self) -> None:
        self.parts.append("</a>")
        self.reach("](")
        if not (destination := _DESTINATION.match(self.text, self.at)):
            raise _WordsLostError
        self.hide(destination.end())

    def add(self, token: "Token") -> None:
        match token.type:
            case "text" | "text_special":
                # In a table, a backslash has been taken from before each bar.
                for words in re.split(r"(\|)", token.content):
                    self.show(words)
            case "code_inline":
                self.hide(self.reach(token.markup))
                self.parts.append("<code>")
                self.show(token.content)
                self.parts.append("</code>")
            case "fence":
                self.hide(self.reach(token.markup + token.info))
                self.parts.append("<pre dir=ltr>")
                for number, line in enumerate(token.content.removesuffix("\n").split("\n")):
                    self.parts.append("<br>" if number else "")
                    self.show(line)
                self.parts.append("</pre>")
            case "link_open":
                self.parts.append(_LINK.format(html.escape(str(token.attrs["href"])), ""))
            case "link_close":
                self.end_link()
            case "image":
                self.parts.append(_LINK.format(html.escape(str(token.attrs["src"])), ' class="image"'))
                self.show(token.content)
                self.end_link()
            case "list_item_open":
                self.parts.append(_tag(token))
                self.hide(self.reach(token.info + token.markup))
            case _ if token.tag and not token.hidden:
                self.parts.append(_tag(token))


@lru_cache(maxsize=256)
def _parsed(text: str) -> tuple[str | Stretch, ...]:
    tokens = list(_flat(_parser().parse(text)))
    # One line that starts with "-", ">" or "#" is more likely a number than a list, a quotation or a heading.
    telling = (token for token in tokens if "\n" in text.strip() or not token.block)
    if all(token.type in _OF_PLAIN_TEXT for token in telling):
        return ()
    laid_out = _Layout(text)
    try:
        for token in tokens:
            laid_out.add(token)
    except _WordsLostError:
        return ()
    if any(map(str.isalnum, text[laid_out.at :])):
        return ()
    laid_out.hide(len(text))
    return tuple(laid_out.parts)


def _is_too_much(text: str) -> bool:
    if len(text) > MOST_CHARACTERS or sum(map(text.count, _SIGNS)) > MOST_SIGNS:
        return True
    # A table's short rows are filled up with empty cells.
    lines = text.split("\n")
    return len(lines) * max(line.count("|") for line in lines) > _MOST_CELLS


def layout(text: str) -> tuple[str | Stretch, ...]:
    """Empty for a message that is to be shown as it was sent. Lines must end as on Unix."""
    may_have_some = _INLINE.search(text) or ("\n" in text and _BLOCK.search(text))
    return _parsed(text) if may_have_some and not _is_too_much(text) else ()


def as_read(text: str) -> tuple[str, list[int]]:
    """The words that are shown of a message, and where each of their characters stands in it."""
    stretches = [part for part in layout(text) if isinstance(part, Stretch)] or [Stretch(0, len(text), True)]
    words: list[str] = []
    places: list[int] = []
    for start, end, is_shown in stretches:
        if is_shown:
            words.append(text[start:end])
            places += range(start, end)
        elif gap := _GAP.search(text, start, end):
            words.append(" ")
            places.append(gap.start())
    return "".join(words), places
