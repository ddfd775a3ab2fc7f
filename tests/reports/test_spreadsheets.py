import io
import zipfile

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from runs.reports import workbook
from runs.reports.comma_separated import as_text
from tests.reports.conftest import csv_rows, sheets, written
from tests.review.conftest import address
from tests.support.suites import case, echo, turn

SAID, NEVER = {"contains": "said"}, {"exact": "never"}


def tables(run):
    return [csv_rows(written(run, "csv")), sheets(written(run, "xlsx"))["Conditions"]]


def test_each_condition_has_a_row_and_so_has_a_turn_without_a_verdict(play, bot):
    bot.answer = lambda got: web.Response(status=502) if got.json["message"] == "Break" else echo(got)
    run = play(
        case("A", turn("One"), turn("Two", SAID, NEVER), turn("Three", SAID)), case("B", turn("Break", SAID, SAID))
    )
    for rows in tables(run):
        assert [(row["User"], row["Outcome"]) for row in rows[:4]] == [
            ("One", "not checked"),
            ("Two", "passed"),
            ("Two", "failed"),
            ("Three", "skipped"),
        ]
        assert (rows[2]["Expected"], rows[2]["Actual"]) == ("never", "You said: Two")
        assert rows[4:] and all(row["Outcome"] == "error" and "502" in row["Reason"] for row in rows[4:])


def test_an_overruling_has_columns_of_its_own(play, reviewer):
    run = play(case("T", turn("Hello", NEVER)))
    reviewer.htmx(address("overrule", run), {"reason": "Fine"})
    columns = ("Outcome", "Original outcome", "Overruled by", "Reason for overruling", "Original test outcome")
    for [row] in tables(run):
        assert [row[column] for column in columns] == ["passed", "failed", "Test reviewer", "Fine", "failed"]


def test_a_formula_from_the_bot_is_text(play, bot):
    bot.answer = lambda _: {"replies": ["=2+2"]}
    run = play(case("T", turn("00731", NEVER)))
    assert [(row["User"], row["Bot"]) for [row] in tables(run)] == [("'00731", "'=2+2"), ("00731", "=2+2")]
    with zipfile.ZipFile(io.BytesIO(written(run, "xlsx"))) as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())


@pytest.mark.parametrize("text", [" =1", "\t1", "＝1", "1.50", "$3", "50%", "1/2", "5 March", "MAR1", "7:10 pm", "(5)"])
def test_csv_marks_what_a_spreadsheet_would_change(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["Hello", "2 bags", "May I help?", "a=b", "QX41LM", "True story", "..."])
def test_csv_leaves_ordinary_text_alone(text):
    assert as_text(text) == text


@given(st.text() | st.text("'=+-@ \t\n01e."))
def test_a_csv_cell_never_starts_a_formula_and_can_be_read_back(text):
    assert not as_text(text).lstrip().startswith(tuple("=+-@"))
    assert as_text(text).removeprefix("'") == text


@pytest.mark.parametrize("long", ["0123456789" * 4000, "😀" * 20_000], ids=["digits", "emoji"])
def test_text_too_long_for_a_cell_is_kept_whole_on_another_sheet(play, bot, long):
    bot.answer = lambda _: {"replies": [long]}
    book = sheets(written(play(case("T", turn("Hello", {"max_seconds": 60}, {"max_seconds": 90}))), "xlsx"))
    assert all("text 1 on the sheet “Long texts”" in row["Bot"] for row in book["Conditions"])
    assert "".join(row["Text"] for row in book["Long texts"]) == long
    cells = [str(cell) for rows in book.values() for row in rows for cell in row.values()]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767


def test_a_full_sheet_goes_on_in_another(play, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 20)
    book = sheets(written(play(case("T", turn("Hello", *[SAID] * 25))), "xlsx"))
    assert (len(book["Conditions"]), len(book["Conditions 2"])) == (19, 6)
