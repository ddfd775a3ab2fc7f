"""A workbook keeps 00731, 12.50 and 15% as bare numbers with a format, which its reader does not report."""

import io
import re
from collections.abc import Mapping
from decimal import Decimal
from xml.etree.ElementTree import fromstring, iterparse

_BUILT_IN = {"2": "0.00", "9": "0%", "10": "0.00%"}
_PLAIN = re.compile(r"(0{1,30})(?:\.(0{1,30}))?(%?)")
_CELL = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def formatted(number: str, shown: str) -> str:
    """With the format's zeros and per cent sign. No digit is rounded away."""
    if not (found := _PLAIN.fullmatch(shown)):
        return number
    value = Decimal(number).scaleb(2 if found[3] else 0)
    whole, _, fraction = f"{abs(value):f}".partition(".")
    fraction = fraction.ljust(len(found[2] or ""), "0")
    return f"{'-' * (value < 0)}{whole.zfill(len(found[1]))}{'.' * bool(fraction)}{fraction}{found[3]}"


def _styles(part: bytes) -> dict[str, str]:
    root = fromstring(part)
    codes = _BUILT_IN | {code.get("numFmtId", ""): code.get("formatCode", "") for code in root.iterfind("{*}numFmts/*")}
    styles = (codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/*"))
    return {str(index): code for index, code in enumerate(styles) if _PLAIN.fullmatch(code)}


def _cells(part: bytes, styles: Mapping[str, str]) -> dict[tuple[int, int], str]:
    cells = {}
    for _, element in iterparse(io.BytesIO(part)):
        shown = element.tag.endswith("}c") and styles.get(element.get("s", "0"))
        if shown and (place := _CELL.fullmatch(element.get("r", ""))):
            cells[int(place[2]) - 1, column_number(place[1]) - 1] = shown
        element.clear()
    return cells


def number_formats(parts: Mapping[str, bytes]) -> dict[str, dict[tuple[int, int], str]]:
    """By sheet, then by row and column from 0. Raises ParseError."""
    if not (styles := _styles(parts.get("xl/styles.xml", b"<none/>"))):
        return {}
    links = fromstring(parts.get("xl/_rels/workbook.xml.rels", b"<none/>"))
    paths = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    formats = {}
    for sheet in fromstring(parts["xl/workbook.xml"]).iterfind("{*}sheets/*"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if part := parts.get(paths.get(link, "")):
            formats[sheet.get("name", "")] = _cells(part, styles)
    return formats
