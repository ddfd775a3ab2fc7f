"""Each report is read back by a reader that did not write it."""

import csv
import io
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from runs.reports import REPORTS
from tests.review.conftest import bot, document, model, play, reviewer  # noqa: F401


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.prose, self.addresses = set(), [], "", []
        self._inside = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._inside = tag
        self.addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_endtag(self, tag):
        self._inside = None

    def handle_data(self, text):
        if self._inside != "style":
            self.texts.append(text)
            self.prose += "" if self._inside == "code" else text


def rendered(markdown):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tables = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}
    return {name: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for name, rows in tables.items()}


def _strings(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _strings(item)]
    return [value] if isinstance(value, str) else []


_READERS = {
    "html": lambda content: Page(content.decode()).texts,
    "xlsx": lambda content: _strings(sheets(content)),
    "csv": lambda content: [cell.removeprefix("'") for cell in _strings(csv_rows(content))],
    "markdown": lambda content: rendered(content.decode()).texts,
    "json": lambda content: _strings(json.loads(content)),
    "junit": lambda content: [
        text for node in ElementTree.fromstring(content).iter() for text in [*node.attrib.values(), node.text or ""]
    ],
}


def written(run, kind):
    run.refresh_from_db()
    return REPORTS[kind].write(run)


def texts(run, kind):
    """Every piece of text in the report. What a reader takes for a number or a formula is not among them."""
    return _READERS[kind](written(run, kind))
