import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from runs.calibration.layout import MOST_BYTES, Layout, table_of_examples
from studio.exchange.bundle import File
from studio.lib.tables import TableError
from tests.support.files import as_csv

CLEAN = 'user,reply,label\n00731,"Sorry, ""Zoë"".\nOne moment",pass\n=2+2, 9007199254740993 ,fail\n'
READ = [("00731", 'Sorry, "Zoë".\nOne moment', True), ("=2+2", " 9007199254740993 ", False)]


def examples(text, variables=None, **choices):
    content = text if isinstance(text, bytes) else text.encode()
    return Layout(table_of_examples(File("labels.csv", content))[0], variables or {}, **choices).examples()


def read(text, **choices):
    turns = [(example.conversation[0], example.right_answer) for example in examples(text, **choices)]
    return [(turn["user"], "".join(turn["reply"]["texts"]), label) for turn, label in turns]


ROWS = list(csv.reader(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("cp1252"),
        as_csv(ROWS, delimiter="\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        as_csv(ROWS, delimiter=";"),
        "sep=;\n" + as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, delimiter="\t"),
        CLEAN.replace("user,reply,label", "USER , Bot Reply,Label").replace("pass", " PASS"),
        "\n,,\n" + CLEAN.replace("pass\n", "pass\n\n , ,\n"),
        "Labels, checked, final\nExported:,March,\n\n" + CLEAN,
        as_csv([[number or "", *row, ""] for number, row in enumerate(ROWS)]),
        as_csv(row[::-1] for row in ROWS),
        CLEAN.replace("pass\n", "pass\nuser,reply,label\n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    assert read(text) == READ


def test_a_space_after_every_comma_is_not_part_of_the_cell():
    assert read('user, reply, label\nHi, "Yes, sure", pass') == [("Hi", "Yes, sure", True)]


def test_quotation_marks_in_a_tsv_file_that_does_not_use_them_stay_as_typed():
    text = 'user\treply\tlabel\n"Hi\tA\tpass\nHo"\t"B" is it\tfail\n'
    assert read(text) == [('"Hi', "A", True), ('Ho"', '"B" is it', False)]


def test_columns_with_unusual_names_are_found_below_a_title():
    table, _ = table_of_examples(File("a.csv", "Tabelle 1;;\n\nFrage;Antwort;Urteil\nHallo;Tag, Zoë;gut\n".encode()))
    assert (table.header, table.rows) == ((3, ["Frage", "Antwort", "Urteil"]), [(4, ["Hallo", "Tag, Zoë", "gut"])])


@given(
    st.lists(st.tuples(*[st.text(',;\t"\n aé0\u2028\\', max_size=8)] * 2), min_size=1, max_size=5, unique=True),
    st.sampled_from(",;\t"),
)
def test_any_cells_that_a_spreadsheet_writes_come_back_as_typed(cells, separator):
    # Such a cell reads just as well as two rows of a TSV file whose quotation marks are text.
    assume(separator != "\t" or not any("\t" in cell and "\n" in cell for pair in cells for cell in pair))
    rows = [["user", "reply", "label"], *([user, reply, "pass"] for user, reply in cells)]
    assert read(as_csv(rows, delimiter=separator)) == [(user, reply, True) for user, reply in cells]


@given(st.lists(st.sampled_from([*',;\t"\n \0', "reply", "label", "pass", "x"]), max_size=25).map("".join))
def test_any_text_gives_examples_or_a_message(text):
    try:
        assert examples(text)
    except TableError as error:
        assert str(error).endswith((".", "”."))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No line holds column names"),
        ("reply,label\n", "Line 1 holds the column names, and there are no rows"),
        ("reply,label\nA\0,pass", "Line 2: This is not plain text"),
        ('reply,label\n"A\nB",pass\n"C,pass\nD,fail', "Line 4: A cell opens with a quotation mark"),
        ("reply,label\nA,pass\nYes, sure,pass", "Line 3: It has 3 cells, and line 1 names 2 columns"),
        ("user,reply,label\nHi,First line\nsecond line,pass", "Line 2: It ends after 2 cells"),
        ("a,b;c\nd,e;f", "Line 1: The columns could be divided by commas or by semicolons"),
        ("reply,answer,label\nA,B,pass", "Line 1: Only one of “reply” and “answer” can be the bot’s reply"),
        ("text,label\nA,pass", "Choose the column that holds the bot’s reply"),
        ("reply,label\nA,pass\nB,1", "Line 3: Choose what the label “1” means"),
        ("reply,label\nA,pass\nB,fail\nA,fail", "Lines 2 and 4 are the same example with opposite labels"),
        ("reply,label\nA,", "Every row is left out"),
        ("reply,label\n" + "".join(f"A,{n}\n" for n in range(21)), "holds 21 different values"),
        ("reply,label," + ",".join("c" * 99) + "\nA,pass", "over 100 columns"),
        ("reply,label\n" + "A" * 140_000 + ",pass", "Line 2: A cell is longer than 131,072"),
        (b" " * (MOST_BYTES + 1), "larger than 5 MB"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_what_is_unclear_or_too_large_is_refused_with_its_cause(text, message):
    with pytest.raises(TableError, match=message):
        examples(text)


def test_a_file_without_column_names_does_not_lose_its_first_example():
    with pytest.raises(TableError, match="Line 1 looks like an example"):
        examples("Hi,Hello,good\nHo,Yes,good", uses=["user", "reply", "label"], meanings={"good": "pass"})


def test_a_variable_has_the_type_that_its_agent_gives_it_and_an_empty_cell_overrides_nothing():
    types = {"code": "text", "most": "number", "strict": "boolean"}
    found = examples("reply,label,Code,most,strict\nA,pass,007,3,YES\nB,fail,,,\n", types)
    assert [example.variables for example in found] == [{"code": "007", "most": 3, "strict": True}, {}]
    for cells, message in (("many,no", "Line 2: most: It must be a number"), ("1,maybe", "Line 2: strict: It must")):
        with pytest.raises(TableError, match=message):
            examples(f"reply,label,most,strict\nA,pass,{cells}", types)
