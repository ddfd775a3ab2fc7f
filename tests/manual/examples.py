"""The manual's code blocks. A test module takes them as it is imported, so that those left over can be found."""

from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.manual.support import PAGES
from tests.support.processes import ROOT


class Block(NamedTuple):
    # Such as "docs/bots.md".
    page: str
    heading: str
    language: str
    text: str


taken = set()


@cache
def blocks():
    found = []
    for page in PAGES:
        tokens = MarkdownIt().parse(page.read_text())
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                heading = tokens[index + 1].content
            elif token.type in ("fence", "code_block"):
                found.append(Block(str(page.relative_to(ROOT)), heading, token.info, token.content))
    return found


def every(page, language, heading=None):
    """For a test that runs all that it is given, however many they are."""
    path = page if page == "README.md" else f"docs/{page}"
    found = [b for b in blocks() if (b.page, b.language) == (path, language) and heading in (None, b.heading)]
    assert found, f"{path} has no {language} example under {heading}."
    taken.update(found)
    return [block.text for block in found]


def one(page, language, heading=None):
    found = every(page, language, heading)
    assert len(found) == 1, f"{page} has {len(found)} {language} examples under {heading}. Test the new one too."
    return found[0]
