import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conditions.kinds import read_condition
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import expand, expanded_size
from studio.lib.placeholders import fill_pattern, fill_text, fill_value, names_in
from studio.lib.spec import FieldError
from studio.lib.text import normalise
from studio.suites.rows import ROW_ID, identified
from tests.support.suites import case, turn

PIECES = [
    "{{",
    "}}",
    "{",
    "}",
    " ",
    "a",
    "b",
    "{{ a }}",
    "{{b}}",
    "{%",
    "{#",
    "\\",
    "\\1",
    "$",
    ".",
    "(",
    "\n",
    "é",
    "+",
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
plain = texts.filter(lambda text: "{" not in text and "}" not in text)
values = st.recursive(st.none() | st.booleans() | st.integers() | texts, lambda inner: st.lists(inner, max_size=2))
tables = st.lists(st.fixed_dictionaries({"a": st.sampled_from("xyz"), "b": st.integers(0, 2)}), min_size=1, max_size=8)


def instances(*conditions, user="Hi", **settings):
    return list(expand(CaseDocument.model_validate(case("T", turn(user, *conditions), **settings))))


def filled(condition, **row):
    [instance] = instances(condition, rows=[row])
    assert instance.faults == []
    return instance.test.turns[0].conditions[0].as_data()


@given(plain, plain, plain, texts, texts)
def test_each_name_is_replaced_once_whatever_its_value_holds(before, between, after, a, b):
    text = f"{before}{{{{ a }}}}{between}{{{{b}}}}{after}"
    assert fill_text(text, {"a": a, "b": b}) == before + a + between + b + after


@given(texts)
def test_text_that_names_no_variable_stays_as_typed(text):
    assert fill_text(text, {"other": "x"}) == fill_pattern(text, {"other": "x"}) == fill_value(text, {}) == text


@given(texts | st.text(max_size=8), texts)
def test_a_value_in_a_regex_matches_itself_and_nothing_else(value, other):
    pattern, value = fill_pattern("{{ a }}", {"a": value}), normalise(value)
    assert re.fullmatch(pattern, value)
    assert bool(re.fullmatch(pattern, other)) == (other == value)
    assert re.fullmatch(fill_pattern("{{ a }}{2}", {"a": value}), value * 2)


@given(values)
def test_a_name_that_stands_alone_keeps_its_values_type(value):
    got = fill_value({"deep": ["{{ a }}"]}, {"a": value})["deep"][0]
    assert (got, type(got)) == (value, type(value))


@given(tables, st.randoms())
def test_rows_keep_their_ids_when_they_are_reordered(rows, random):
    saved = identified(rows)
    shuffled = random.sample(rows, len(rows))
    assert len({row[ROW_ID] for row in saved}) == len(rows)
    for again in (identified(shuffled), identified(shuffled, saved)):
        assert {row[ROW_ID]: row for row in again} == {row[ROW_ID]: row for row in saved}


@given(tables, tables)
def test_no_two_rows_ever_share_an_id(earlier, rows):
    assert len({row[ROW_ID] for row in identified(rows, identified(earlier))}) == len(rows)


@given(tables, st.data())
def test_an_edited_row_keeps_its_id(rows, data):
    rows = [row | {"n": n} for n, row in enumerate(rows)]
    saved = identified(rows)
    rows[data.draw(st.integers(0, len(rows) - 1))]["a"] = "edited"
    assert [row[ROW_ID] for row in identified(rows, saved)] == [row[ROW_ID] for row in saved]


@given(st.lists(texts, min_size=1, max_size=4), st.integers(1, 5))
def test_the_size_that_is_limited_is_never_below_the_real_one(cells, uses):
    test = CaseDocument.model_validate(case("T", turn("{{ a }}" * uses), rows=[{"a": cell * 50} for cell in cells]))
    assert expanded_size(test) >= sum(len(instance.test.turns[0].user) for instance in expand(test))


def test_names_may_be_a_spreadsheets_headers_but_not_expressions():
    assert list(names_in("{{ first name }} {{e-mail}} {{ शहर }} {{ 2 + 3 }} {{ a.b }} {{}}")) == [
        "first name",
        "e-mail",
        "शहर",
    ]


def test_a_column_wins_over_a_variable_which_fills_in_where_a_row_lacks_it():
    found = instances(user="{{ a }}", variables={"a": "usual"}, rows=[{"a": "own"}, {"b": 1}])
    assert [(each.test.name, each.test.turns[0].user) for each in found] == [("T [1]", "own"), ("T [2]", "usual")]


@pytest.mark.parametrize(
    ("condition", "value", "expected"),
    [
        ({"exact": "Fee {{ v }}"}, 3, {"exact": "Fee 3"}),
        ({"semantic": "Names {{ v }}?"}, "Oslo", {"semantic": "Names Oslo?"}),
        ({"button": "{{ v }}"}, "Yes", {"button": "Yes"}),
        ({"event": "{{ v }}"}, "greet", {"event": "greet"}),
        ({"slot": "s", "value": "{{ v }}"}, False, {"slot": "s", "value": False}),
        ({"slot": "s", "value": "{{ v }}"}, None, {"slot": "s", "value": None}),
        ({"slot": "s", "value": "{{ v }}", "match": "regex"}, 1.5, {"slot": "s", "value": "1\\.5", "match": "regex"}),
        ({"slot": "s", "value": "{{ v }}", "match": "less"}, "4", {"slot": "s", "value": 4, "match": "less"}),
        ({"tool": "t", "arguments": {"a": ["{{ v }}"]}}, 2, {"tool": "t", "arguments": {"a": [2]}}),
        ({"tool": "t", "times": "{{ v }}"}, "0", {"tool": "t", "times": 0}),
        ({"max_seconds": "{{ v }}"}, "1.5", {"max_seconds": 1.5}),
        ({"script": "S", "variables": {"x": "{{ v }}"}}, [1], {"script": "S", "variables": {"x": [1]}}),
        (
            {"judge": "J", "instructions": "Is it {{ v }}?"},
            "{{ 2 + 3 }}",
            {"judge": "J", "instructions": "Is it {{ v }}?", "variables": {"v": "{{ 2 + 3 }}"}},
        ),
    ],
)
def test_each_kind_takes_values_where_it_says(condition, value, expected):
    assert filled(condition, v=value) == expected


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ({"contains": "{{ v }}"}, ""),
        ({"regex": "{{ v }}"}, ""),
        ({"semantic": "{{ v }}"}, " "),
        ({"slot": "s", "match": "contains", "value": "{{ v }}"}, ""),
        ({"slot": "s", "match": "greater", "value": "{{ v }}"}, "{{ v }}"),
        ({"tool": "t", "times": "{{ v }}"}, None),
        ({"tool": "t", "times": "{{ v }}"}, ""),
        ({"max_seconds": "{{ v }}"}, "-1"),
    ],
)
def test_a_cell_that_makes_a_condition_invalid_is_a_fault_of_its_row_alone(condition, value):
    good, bad = instances(condition, rows=[{"v": "2"}, {"v": value}])
    assert good.faults == []
    assert bad.fault.startswith("Turn 1, condition 1: With the values of row 2: ")


@pytest.mark.parametrize(
    "pattern", [r"\b{{ a }}\b", "(?i).*{{ a }}.*", "(?i)yes|{{ a }}", r"^\s*({{ a }})", "{{ a }}$"]
)
@pytest.mark.parametrize("cell", ["", " "])
def test_a_blank_cell_cannot_make_a_regex_that_any_reply_matches(pattern, cell):
    for condition in ({"regex": pattern}, {"slot": "s", "match": "regex", "value": pattern}):
        assert read_condition(condition).filled({"a": "x"})
        with pytest.raises(FieldError, match="any text would match"):
            read_condition(condition).filled({"a": cell})


@pytest.mark.parametrize("pattern", ["Dear {{ a }}Smith", "^{{ a }}$", "(Mr|{{ a }}|Ms) Smith", "{{ a }}{{ b }}"])
def test_a_blank_cell_may_be_a_part_of_a_regex(pattern):
    assert "{{" not in read_condition({"regex": pattern}).filled({"a": "", "b": "x"}).regex
