import io
import json
import re

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from runs.rows.grid import Grid, merge
from runs.rows.pasting import loose_cells, named_table, pasted_table
from studio.exchange.bundle import File
from studio.suites.models import Case
from tests.rows.conftest import trips

cells = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["", "x", "y"]))
tables = st.dictionaries(st.sampled_from("123"), cells)


class Page:
    """The table as one person opened it."""

    def __init__(self, client):
        self.client, self.case = client, Case.objects.get()
        self.base = client.get(reverse("case-data", args=[self.case.pk])).context["grid"]
        self.grid = Grid(**self.base).model_dump()

    def type(self, row, text, column=0):
        self.grid["rows"][row]["cells"][column] = text
        return self

    def save(self, **more):
        variables = {
            "variables-name": list(self.grid["variables"]),
            "variables-value": list(self.grid["variables"].values()),
        }
        posted = {"base": json.dumps(self.base), "grid": json.dumps(self.grid), **variables, **more}
        return self.client.htmx(reverse("save-data", args=[self.case.pk]), posted)


def token(response):
    return re.search(r'name="overwrite" value="(\w+)"', response.text)[1]


def saved():
    return [tuple(row.values()) for row in Case.objects.get().settings["rows"]]


def test_typed_cells_are_text_and_untouched_ones_keep_their_type(load, bot, admin):
    load(trips(bot, [{"id": "a", "city": "Oslo", "n": 2, "big": 9007199254740993}]))
    page = Page(admin).type(0, " 007 ")
    page.grid["rows"] += [{"cells": ["true", "3", None]}, {"cells": ["", "", ""]}]
    page.save()
    first, second = saved()
    assert (first, second[1:]) == (("a", " 007 ", 2, 9007199254740993), ("true", "3"))


def test_a_table_that_is_replaced_keeps_the_ids_of_rows_that_came_back(trip, admin):
    page = Page(admin)
    page.grid["rows"] = [{"cells": [city]} for city in ("Pune", "Lima", "Oslo")]
    page.save()
    assert saved() == [("p", "Pune"), ("l", "Lima"), ("o", "Oslo")]


def test_two_peoples_edits_of_different_rows_are_both_kept(trip, admin):
    one, other = Page(admin).type(0, "Bergen"), Page(admin).type(1, "Cusco")
    del one.grid["rows"][2]
    one.save()
    assert other.save().status_code == 200
    assert saved() == [("o", "Bergen"), ("l", "Cusco")]


def test_the_second_to_edit_one_cell_is_told_and_overwrites_only_what_they_were_shown(trip, admin):
    slow = Page(admin).type(0, "Bergen")
    Page(admin).type(0, "Narvik").save()
    told = slow.save()
    assert told.status_code == 409
    assert '<dt>Row 1, city</dt><dd dir="auto">Narvik</dd>' in told.text
    Page(admin).type(0, "Bodø").save()
    told = slow.save(overwrite=token(told))
    assert (told.status_code, saved()[0]) == (409, ("o", "Bodø"))
    slow.save(overwrite=token(told))
    assert saved()[0] == ("o", "Bergen")


@given(tables, tables, tables)
def test_a_merge_loses_nobodys_change_without_saying_so(base, mine, theirs):
    clashes = []
    merged = merge(base, mine, theirs, clashes)
    assert merge(base, mine, base, []) == merge(base, base, mine, []) == mine
    assert clashes or merged == merge(base, theirs, mine, [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"columns": ["town"]}, "The test still uses {{ city }}"),
        ({"rows": []}, "The test still uses {{ city }}"),
        ({"columns": ["city", "city"]}, "Two columns are called “city”"),
        ({"columns": ["city", "Price (€)"]}, "“Price (€)” cannot be a name"),
        ({"columns": [""]}, "A column has values but no name"),
        ({"variables": {"1st": "x"}}, "“1st” cannot be a name"),
        ({"rows": [{"cells": ["a\0"]}]}, "NUL"),
        ({"rows": "none"}, "could not be read"),
    ],
)
def test_a_table_that_the_test_could_not_use_is_refused_with_the_cause(trip, admin, change, cause):
    page, before = Page(admin), saved()
    page.grid |= change
    response = page.save()
    assert (response.status_code, saved()) == (422, before)
    assert cause in response.text


def test_an_empty_cell_that_would_empty_a_condition_is_refused_by_its_row(load, bot, admin):
    document = trips(bot)
    document["tests"][0]["turns"][0]["conditions"] = [{"contains": "{{ city }}"}]
    load(document)
    assert "Turn 1, condition 1: With the values of row 2: It cannot be empty" in Page(admin).type(1, "").save().text


def test_uploads_are_read_as_typed_and_save_nothing(trip, admin):
    book = io.BytesIO()
    with xlsxwriter.Workbook(book) as workbook:
        workbook.add_worksheet().write_column(0, 0, ["city", "00731", "No"])
    for content in (book.getvalue(), "\ufeffcity\r\n00731\r\nNo\r\n".encode()):
        response = admin.htmx(reverse("read-cells", args=[trip.pk]), {"file": SimpleUploadedFile("rows", content)})
        assert '{"columns": ["city"], "rows": [["00731"], ["No"]]' in response.text
    assert len(saved()) == 3


def test_a_csv_file_from_excel_on_windows_is_read_and_its_guessed_encoding_named():
    table = named_table(File("a.csv", "city;name\r\nKöln;Müller\r\n".encode("cp1252")))
    assert table["rows"] == [["Köln", "Müller"]]
    assert "“Köln Müller”" in table["note"]


def test_a_workbooks_table_is_found_behind_a_sheet_of_notes_and_beside_empty_columns():
    book = io.BytesIO()
    with xlsxwriter.Workbook(book) as workbook:
        workbook.add_worksheet("About").write_column(0, 0, ["Exported", "today"])
        workbook.add_worksheet("Cities").write_column(1, 1, ["city", "Oslo", "Lima"])
    table = named_table(File("a.xlsx", book.getvalue()))
    assert (table["columns"], table["rows"]) == (["city"], [["Oslo"], ["Lima"]])
    assert "“Cities”" in table["note"]


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("Hi, there\n\nBye; now\n", [["Hi, there"], [""], ["Bye; now"]]),
        ('a\t"two\r\nlines"\tb\r\n\t\t\r\nc\t\t007\r\n', [["a", "two\nlines", "b"], ["", "", ""], ["c", "", "007"]]),
        ('"Yes" he said\t5" disk\n', [['"Yes" he said', '5" disk']]),
    ],
)
def test_pasted_cells_keep_their_places(pasted, expected):
    assert loose_cells(pasted)["rows"] == expected


def test_a_pasted_table_is_divided_as_its_names_are():
    assert pasted_table("message\nHi, there\nBye, now\n")["rows"] == [["Hi, there"], ["Bye, now"]]
    assert pasted_table("city,n\nOslo,1\n")["rows"] == [["Oslo", "1"]]


def test_saving_a_tests_settings_or_copying_it_keeps_its_rows(trip, admin):
    before, settings = saved(), reverse("case-settings", args=[trip.pk])
    admin.htmx(settings, {"name": "Renamed", "revision": admin.get(settings).context["revision"]})
    assert (Case.objects.get().name, saved()) == ("Renamed", before)
    admin.post(reverse("duplicate-cases", args=[trip.suite_id]), {"case": trip.pk})
    assert [len(case.fillings) for case in Case.objects.all()] == [3, 3]
