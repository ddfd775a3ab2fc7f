"""Files as spreadsheets and archivers write them, and what the importers make of them."""

import csv
import io
import zipfile

import xlsxwriter

from studio.exchange.bundle import Bundle
from studio.exchange.choices import Choices
from studio.exchange.importers import read_bundle


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(merges=(), **sheets):
    """A cell is a value, or a value and its number format."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for span in merges:
                sheet.merge_range(span, "")
            for line, row in enumerate(rows):
                for column, cell in enumerate(row):
                    value, shown = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(line, column, value, shown and book.add_format({"num_format": shown}))
    return content.getvalue()


def as_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def source_of(content, name="tests.csv", encoding="", **choices):
    content = content if isinstance(content, bytes) else content.encode()
    (source,) = read_bundle(Bundle.of_bytes([(name, content)], encoding).read_with(Choices(**choices)))
    return source


def read_tests(content, name="tests.csv", **options):
    return source_of(content, name, **options).document.as_data()["tests"]
