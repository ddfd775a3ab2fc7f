import datetime
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.exchange.bundle import File
from studio.exchange.importers.spreadsheets.cells import conditions
from studio.exchange.importers.spreadsheets.columns import USES
from studio.exchange.source import FileError
from studio.suites.models import Suite, Turn
from tests.support.files import as_csv, as_xlsx, read_tests, source_of
from tests.support.suites import case, suite, turn

ROWS = [
    ["Test", "User", "Reply contains"],
    ["Bags", "Grüße, how much is a café?", 'It is "€5"'],
    ["Bags", "Two\nlines", ""],
    ["Pets", "00731", "9007199254740993"],
]
READ = [
    case("Bags", turn("Grüße, how much is a café?", {"contains": 'It is "€5"'}), {"user": "Two\nlines"}),
    case("Pets", turn("00731", {"contains": "9007199254740993"})),
]
CLEAN = as_csv(ROWS)
UNNAMED = [*ROWS[:2], ["", *ROWS[2][1:]], ROWS[3]]
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.encode("cp1252"),
    "unicode text": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "semicolons": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "bars": as_csv(ROWS, delimiter="|"),
    "code block": f"```csv\n{CLEAN}```\n",
    "row of totals": CLEAN + "Total,,3\r\n",
    "header case": as_csv([[" TEST NAME", "user_message ", "Contains:"], *ROWS[1:]]),
    "other names": as_csv([["Case", "Customer says", "Must contain"], *ROWS[1:]]),
    "title and blank rows": as_csv([["Our tests", "", ""], [], ROWS[0], ROWS[1], ["", " ", ""], *ROWS[2:]]),
    "name given once": as_csv(UNNAMED),
    "other order": as_csv(row[::-1] for row in ROWS),
    "workbook": as_xlsx(Tests=ROWS),
    "merged names": as_xlsx(["A1:C1", "A3:A4"], Tests=[["Our tests"], *UNNAMED]),
    "second sheet": as_xlsx(About=[["Read me"], ["Fill in the next sheet."]], Tests=[["", *row] for row in ROWS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(content):
    assert read_tests(content) == READ


def test_nothing_is_coerced_on_import(bring):
    assert bring("\ufeffUser,Slot: code\n00731,9007199254740993\n").code == 0
    assert bring("\ufeffsuite: Y\ntests: [{name: T, turns: [{user: no}]}]", name="suite.yaml").code == 0
    saved = [(turn.user, [row.spec.value for row in turn.conditions.all()]) for turn in Turn.objects.order_by("pk")]
    assert saved == [("00731", ["9007199254740993"]), ("no", [])]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (731, "731"),
        (0.1 + 0.2, "0.3"),
        (1e-7, "0.0000001"),
        (123456789012345, "123456789012345"),
        (True, "true"),
        ("=2+2", "=2+2"),
        ((731, "00000"), "00731"),
        ((12.5, "0.00"), "12.50"),
        ((0.155, "0.0%"), "15.5%"),
        ((0.155, "0%"), "15.5%"),
        ((datetime.date(2031, 2, 3), "dd/mm/yyyy"), "2031-02-03"),
        ((datetime.time(12, 30), "hh:mm"), "12:30"),
        ((datetime.datetime(2031, 2, 3, 7, 5, 9), "yyyy-mm-dd hh:mm:ss"), "2031-02-03 07:05:09"),
        ((datetime.timedelta(hours=26), "[h]:mm"), "26:00"),
    ],
)
def test_a_workbooks_numbers_dates_and_booleans_become_text(cell, text):
    assert read_tests(as_xlsx(Tests=[["User"], [cell]]), "a.xlsx")[0]["turns"] == [{"user": text}]


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [
        ("Must not contain", "error", [{"contains": "error", "negate": True}]),
        ("Expected reply", "Hi", [{"exact": "Hi", "trim": True}]),
        ("Regex", r"\d, \d", [{"regex": r"\d, \d"}]),
        ("Criterion 2", "Is it kind?", [{"semantic": "Is it kind?"}]),
        (
            "Slots",
            "a=Paris, France; b = 007\nc",
            [{"slot": "a", "value": "Paris, France"}, {"slot": "b", "value": "007"}, {"slot": "c"}],
        ),
        ("Slots", 'a="x; y=z", b=TRUE', [{"slot": "a", "value": "x; y=z"}, {"slot": "b", "value": "true"}]),
        ("slot: Trip.to", "null", [{"slot": "Trip.to", "value": None}]),
        (
            "Expected tools",
            "a, b\nc(to=LIS, n=2)",
            [{"tool": "a"}, {"tool": "b"}, {"tool": "c", "arguments": {"to": "LIS", "n": "2"}}],
        ),
        ("Tool", 'a {"n": [1]}', [{"tool": "a", "arguments": {"n": [1]}}]),
        ("Tool not called", "pay", [{"tool": "pay", "negate": True}]),
        ("Intent", "greet", [{"event": "greet"}]),
        ("Buttons", "Yes, please | No", [{"button": "Yes, please"}, {"button": "No"}]),
        ("Max seconds", "2,5 s", [{"max_seconds": 2.5}]),
        ("Reply time", "2.50E+00", [{"max_seconds": 2.5}]),
        ("Judge", "Kind, calm", [{"judge": "Kind, calm"}]),
        ("Script", "Cites", [{"script": "Cites"}]),
    ],
)
def test_a_column_stands_for_its_conditions(column, cell, expected):
    assert read_tests(as_csv([["User", column], ["Hi", cell]]))[0]["turns"][0]["conditions"] == expected


def test_columns_set_tags_slots_and_case():
    text = "Test,User,Tags,Starting slots,Contains,Ignore case\nA,Hi,a;b,n=2; code=007,x,Yes\n,Ho,b,,y,\n"
    turns = turn("Hi", {"contains": "x", "ignore_case": True}), turn("Ho", {"contains": "y"})
    assert read_tests(text) == [case("A", *turns, tags=["a", "b"], slots={"n": 2, "code": "007"})]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User\nHi, there\nHo", [("Hi, there", ["Hi, there"]), ("Ho", ["Ho"])]),
        ("Test,User\nA,1\nB,2\nA,3", [("A", ["1"]), ("B", ["2"]), ("A", ["3"])]),
        ("Test,Step,User\nA,2,b\nB,1,c\nA,1,a", [("A", ["a", "b"]), ("B", ["c"])]),
        ("Test,Step,User\nA,1,a\nA,2,b\nA,1,c", [("A", ["a", "b"]), ("A", ["c"])]),
        ("Step,User\n1,a\n2,b\n1,c", [("a", ["a", "b"]), ("c", ["c"])]),
        ("ID,Name,User\n7,A,a", [("A", ["a"])]),
        ("Test,User,Contains\nA,,Welcome\n,a,x\n,,y", [("A", ["", "a"])]),
    ],
)
def test_rows_are_gathered_into_tests(text, expected):
    assert [(test["name"], [turn["user"] for turn in test["turns"]]) for test in read_tests(text)] == expected


def test_a_merged_message_is_sent_once_and_a_merged_check_holds_for_each_turn():
    rows = [["Test", "User", "Contains", "Tool"], ["A", "Hi", "x", "t"], ["", "", "y"], ["", "Ho"]]
    turns = turn("Hi", {"contains": "x"}, {"tool": "t"}, {"contains": "y"}), turn("Ho", {"tool": "t"})
    assert read_tests(as_xlsx(["B2:B3", "D2:D4"], Tests=rows), "a.xlsx") == [case("A", *turns)]


def test_a_column_that_is_not_understood_is_listed_and_its_tests_say_so():
    source = source_of("Test,User,Mood,Notes\nA,Hi,,draft\nB,Ho,calm,\n")
    assert [(loss.line, loss.test) for loss in source.losses] == [(1, ""), (3, "B")]
    assert [[entry.reason for entry in test.lost] for test in source.document.tests] == [
        [],
        ["The column “Mood” was not understood, so it is not checked."],
    ]


@pytest.mark.parametrize(
    ("column", "cell", "is_lost"),
    [("Expected action", "refund", False), ("Expected action", "Asks why", True), ("Expected status", "open", True)],
)
def test_an_expectation_is_never_left_out_quietly_and_an_action_is_a_tool_if_written_as_one(column, cell, is_lost):
    (test,) = source_of(f"S.No,TC ID,Scenario,User,{column},Actual result\n1,TC-1,Refund,Hi,{cell},x").document.tests
    assert (test.name, len(test.lost)) == ("Refund", is_lost)
    assert [condition.tool for condition in test.turns[0].conditions] == ([] if is_lost else ["refund"])


def test_the_command_line_says_what_columns_hold_and_picks_an_encoding(bring, command):
    options = "--column", "frage=user", "--column", "#2=slot:price", "--encoding", "cp1251"
    assert bring("Frage;Wert\nя;5\n".encode("cp1251"), *options).code == 0
    assert "user: я" in command("export", "tests").output
    assert Turn.objects.get().conditions.get().spec.description == 'Slot price equals "5"'


def test_a_guessed_encoding_is_named_with_the_words_that_it_gives(bring):
    output = bring("User,Contains\nGrüße,Herr Müller\n".encode("cp1252")).output
    assert "read as Western European (Windows): “Grüße Müller”" in output
    assert "--encoding" in output
    assert "read as" not in bring(CLEAN).output


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])), st.sampled_from([0, 20, 300_000]))
def test_valid_utf_8_is_never_misread(text, padding):
    whole = f"User\n{'a' * padding}{text}"
    file = File("a.csv", whole.encode())
    assert (file.text, file.encoding_note) == (whole, "")


@pytest.mark.parametrize(("encoding", "frame"), [("utf-16", "{}"), ("utf-8-sig", "```yaml\n{}\n```\n")])
def test_a_suite_file_may_come_from_powershell_or_a_chat(bring, encoding, frame):
    text = frame.format("suite: Grüße\ntests: [{name: A}]")
    assert bring(text.encode(encoding), name="a.yaml").code == 0
    assert Suite.objects.get().name == "Grüße"


@pytest.mark.parametrize("again", ["CAFÉ", "Cafe\u0301", "Café.", "\uff23afé"])
def test_a_name_typed_a_little_differently_does_not_cut_a_conversation_in_two(again):
    text = f"Test,User\nCafé,Hi\n{again},Bye\n".encode()
    (test,) = read_tests(text, "a.csv")
    assert (test["name"], len(test["turns"])) == ("Café", 2)
    assert source_of(text, "a.csv").notes == [f"a.csv, line 3: “{again}” is taken as the same test as “Café”."]


def test_the_preview_warns_of_a_list_in_a_cell_that_holds_one_text_and_of_tests_that_check_nothing(bring):
    output = bring('Test,User,Reply does not contain\nA,Hi,"error\nsorry"\nB,Ho,\n', "--dry-run").output
    assert "line 2: A cell of “Reply does not contain” has several lines" in output
    assert "No condition comes with 1 test: B." in output


def test_every_sheet_with_messages_is_imported_unless_one_is_chosen():
    book = as_xlsx(One=[["User"], ["a"]], Prices=[["Item", "Price"], ["Bag", 35]], Two=[["User"], ["b"]])
    assert [test["name"] for test in read_tests(book, "a.xlsx")] == ["a", "b"]
    assert [loss.file for loss in source_of(book, "a.xlsx").losses] == ["a.xlsx [Prices]"]
    assert [test["name"] for test in read_tests(book, "a.xlsx", sheet="Two")] == ["b"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Frage,Antwort\na,b", (), "line 1: Choose the column that holds the user’s message"),
        ("User,Question\na,b", (), "line 1: Only one of “User” and “Question”"),
        ("User,Regex\na,b\nc,(", (), "line 3 (test 2, turn 1, condition 1, regex)"),
        ("User,Judge\na,Kind", (), "There is no LLM Judge called “Kind”"),
        ("User,Slots\na,city: Oslo", (), "line 2: In the column “Slots”: Write “city: Oslo” as name=value"),
        ("User,Tool\na,f(1)", (), "line 2: In the column “Tool”"),
        ('User,Max seconds\na,"1,500"', (), "must be a number of seconds"),
        ("Step,User\none,a", (), "“one” must be a whole number"),
        ("User,Ignore case\na,perhaps", (), "must be yes or no"),
        ("User,Contains\n,a", (), "There is no test to import"),
        ("User\na", ("--column", "Usr=user"), "There is no column called “Usr”"),
        ("User\na", ("--column", "User=usr"), "“usr” is not something that a column can hold"),
        ("User\na", ("--encoding", "klingon"), "“klingon” is not an encoding"),
        ("User\né", ("--encoding", "ascii"), "line 2: This is not ASCII text"),
        (as_xlsx(Tests=ROWS)[:-40], (), "damaged"),
        (as_xlsx(Tests=ROWS), ("--sheet", "Other"), "Its sheets are: Tests"),
        (as_xlsx(Tests=[["User"], *[[]] * 9999, [""] * 2000 + ["far"]]), (), "spans more than 10,000,000 cells"),
        (b"\xd0\xcf\x11\xe0", (), "Save it as XLSX or CSV"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_unclear_is_refused_with_its_cause(bring, content, options, message):
    done = bring(content, *options)
    assert (done.code, Suite.everything.count()) == (2, 0)
    assert message in done.output


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_template_imports_whole_and_passes_on_the_demo_bot(admin, bring, load, run, kind):
    load(suite({"name": "Demo", "kind": "demo"}, name="tests"))
    done = bring(admin.get(f"/import/template.{kind}").content, name=f"tests.{kind}")
    assert done.output == "Imported 2 tests (2 new, 0 changed), with 4 turns and 10 conditions.\n"
    assert run(saved="tests").outcomes == ["passed", "passed"]


cells = st.text(',;|\t"\n =aé0\u2028\\', max_size=8).filter(str.strip)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from([*",;\t", "xlsx"]))
def test_any_messages_and_checks_come_back_as_typed(pairs, form):
    rows = [["Test", "User", "Contains"], *(["T", *pair] for pair in pairs)]
    content = as_xlsx(Tests=rows) if form == "xlsx" else as_csv(rows, delimiter=form)
    assert read_tests(content) == [case("T", *(turn(user, {"contains": text}) for user, text in pairs))]


@given(st.sampled_from(list(USES)), st.text('ab1 =,;\n"(){}[]:\\', max_size=14).filter(str.strip))
def test_a_cell_of_slots_or_tools_is_never_dropped_without_a_word(use, cell):
    with suppress(ValueError):
        found = conditions(use, cell, ignore_case=False)
        assert found or use not in ("slot", "tool") or not cell.strip(" ,;\n")


@given(st.lists(st.sampled_from([*',;\t"\n1a=', "user", "test", "step", "slots", "tool"]), max_size=30).map("".join))
def test_any_text_gives_tests_or_a_message(text):
    try:
        source = source_of(f"test,step,user,slots\n{text}")
        assert source.document.tests or source.losses
    except FileError as error:
        assert str(error).startswith("tests.csv")


def test_seconds_may_be_typed_in_full_width_digits():
    assert conditions("max_seconds", "\uff12\uff0e\uff15", ignore_case=False) == [{"max_seconds": 2.5}]
