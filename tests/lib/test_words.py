import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.lib.words import in_a_sentence, in_words, split_after_sentence


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("Lisbon", "Lisbon"),
        ("Note: pay at 12:30", "Note: pay at 12:30"),
        ("5", '"5"'),
        (5, "5"),
        ("true", '"true"'),
        (True, "true"),
        ("", '""'),
        (None, "nothing"),
        ([], "an empty list"),
        ({}, "no values"),
        (
            {"to": "LIS", "via": ["OPO", 7], "fare": {"eur": 1.5}},
            'to: "LIS"; via: a list of "OPO", 7; fare: (eur: 1.5)',
        ),
        ([[1, 2], {"a": None}], "a list of (a list of 1, 2), (a: nothing)"),
        (["Pay\xa0now"], 'a list of "Pay\\u00a0now"'),
    ],
)
def test_a_value_is_said_in_words(value, words):
    assert in_words(value) == words


SCALARS = st.sampled_from([None, True, 1, "1", "true", "", "nothing", "an empty list", '1", "1', '"1"', "a list of 1"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner), max_leaves=3
)


@given(st.lists(VALUES, min_size=10, max_size=20, unique_by=repr))
def test_different_values_never_read_alike(values):
    assert len(set(map(in_a_sentence, values))) == len(set(map(in_words, values))) == len(values)


@pytest.mark.parametrize("value", [1, "x", None, [], [1, "x"], {"b": True}])
def test_neither_a_text_nor_a_name_passes_for_named_values(value):
    words = in_words({"a": value})
    assert in_words(words) != words
    assert in_words({f"{words}; c": 2}) != in_words({"a": value, "c": 2})


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        (
            "The service “St. Paul” took 2.5 s. Raise it. Or not.",
            ("The service “St. Paul” took 2.5 s.", "Raise it. Or not."),
        ),
        ("One sentence.", ("One sentence.", "")),
    ],
)
def test_an_error_is_split_after_its_first_sentence(message, parts):
    assert split_after_sentence(message) == parts
