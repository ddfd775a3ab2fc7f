"""The Markdown pages of docs/ as HTML, with the anchors that git hosts give their headings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils.safestring import mark_safe

if TYPE_CHECKING:
    from markdown_it.token import Token

FOLDER = settings.BASE_DIR / "docs"
CONTENTS = "README"


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    html: str
    headings: list[Heading]
    # The pages that it links to, under the heading that each link follows.
    links: dict[str, list[str]]


def names() -> list[str]:
    """Those that the contents link to. Once installed, the folder may hold other packages' files too."""
    return sorted({CONTENTS, *chain.from_iterable(read(CONTENTS).links.values())})


def address(name: str) -> str:
    return reverse("manual") if name == CONTENTS else reverse("manual", args=[name])


@cache
def read(name: str) -> Page:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("js-default")
    tokens = markdown.parse((FOLDER / f"{name}.md").read_text(encoding="utf-8"))
    headings: list[Heading] = []
    links: dict[str, list[str]] = {}
    anchors: Counter[str] = Counter()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in inline.children or ())
            headings.append(Heading(int(token.tag[1]), text, _anchor(text, anchors)))
            token.attrSet("id", headings[-1].anchor)
        # The Content-Security-Policy refuses the style that aligns a column.
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "end")
        for child in token.children or ():
            if linked := _point_into_studio(child):
                links.setdefault(headings[-1].text, []).append(linked)
    # The first three tokens are the title, which the studio shows in its own header.
    html = markdown.renderer.render(tokens[3:], markdown.options, {})
    return Page(name, headings[0].text, mark_safe(_reachable_by_keyboard(html)), headings[1:], links)


def contents() -> dict[str, list[Page]]:
    """The pages in their order, by reader."""
    index = read(CONTENTS)
    return {reader.text: [read(name) for name in index.links[reader.text]] for reader in index.headings}


def _anchor(text: str, taken: Counter[str]) -> str:
    anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
    taken[anchor] += 1
    return anchor if taken[anchor] == 1 else f"{anchor}-{taken[anchor] - 1}"


def _point_into_studio(token: "Token") -> str | None:
    """Returns the name of the page that a link leads to."""
    if token.type == "image":
        token.attrSet("src", static(f"manual/{str(token.attrs['src']).removeprefix('images/')}"))
    path, mark, anchor = str(token.attrs.get("href", "")).partition("#")
    if path.startswith("../"):
        # The rest of the repository is not in the studio.
        del token.attrs["href"]
    elif path == "suite.schema.json":
        token.attrSet("href", reverse("suite-schema"))
    elif page := re.fullmatch(r"([\w-]+)\.md", path):
        token.attrSet("href", f"{address(page[1])}{mark}{anchor}")
        return page[1]
    return None


def _reachable_by_keyboard(html: str) -> str:
    """Wide tables and code scroll sideways."""
    return html.replace("<table>", '<table tabindex="0">').replace("<pre>", '<pre tabindex="0">')
