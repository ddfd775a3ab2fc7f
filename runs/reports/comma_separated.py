import csv
import io
import re

from runs.models import Run
from runs.reports.reading import Reading
from runs.reports.tables import CONDITION_COLUMNS, Row, rows_of_conditions
from runs.reports.wording import legible, named
from studio.lib.conversation import Outcome

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
# CSV has no types, so a spreadsheet guesses. It would take these for a formula, a truth value, a number or a date.
_GUESSED_AT = re.compile(
    rf"""
    ['\t\r] | \s*+[=+\-@＝＋－＠]
    | \s*+(?:true|false)\s*+\Z
    | (?=\D{{0,12}}\d)(?:[\d\s.,:/%$€£¥()+\-]|(?<=\d)[etz]|[ap]m|{_MONTH}){{1,400}}+\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)


def as_text(text: str) -> str:
    """Taking one apostrophe off the start, where there is one, always gives the text back."""
    return f"'{text}" if _GUESSED_AT.match(text) else text


def as_csv(run: Run) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    # There is no other sheet to hold these.
    of_run: Row = {"Run": run.pk, "Suite": run.suite_name, "Bot name": run.bot_name}
    of_run["Labels"] = "\n".join(named(run.labels))
    writer.writerow([*CONDITION_COLUMNS, *of_run])
    reading = Reading(run)
    rows = (row for test in reading.tests() for row in rows_of_conditions(test))
    # A table with no row would read as one with no failure.
    nothing: Row = {"Outcome": Outcome.ERROR, "Reason": reading.warning}
    for row in rows if run.total else [nothing]:
        cells = [*(row.get(column, "") for column in CONDITION_COLUMNS), *of_run.values()]
        writer.writerow([as_text(legible(cell)) if cell and isinstance(cell, str) else cell for cell in cells])
    # Without the byte order mark, Excel would not read it as UTF-8.
    return output.getvalue().encode("utf-8-sig")
