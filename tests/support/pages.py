"""Reading a page as its words."""

import html
import re


def words(page, between=""):
    """`between` takes the place of each tag."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", between, page.text)).split())
