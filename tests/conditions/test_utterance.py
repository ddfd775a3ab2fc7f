import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from conditions.kinds import read_condition
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says, verdict_on

SPECIAL = r"Fee $3, code \1 (net)"
words = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).filter(str.strip)


@pytest.mark.parametrize(
    ("condition", "texts", "expected"),
    [
        ({"exact": SPECIAL}, [SPECIAL], HOLDS),
        ({"contains": SPECIAL}, [f"The {SPECIAL}."], HOLDS),
        ({"exact": "caf\u00e9"}, ["cafe\u0301"], HOLDS),
        ({"contains": "cafe\u0301"}, ["a caf\u00e9"], HOLDS),
        ({"regex": "^cafe\u0301$"}, ["caf\u00e9"], HOLDS),
        ({"exact": "a\r\nb"}, ["a\nb"], HOLDS),
        ({"exact": "a\nb"}, ["a\r\nb"], HOLDS),
        ({"exact": "a\nb"}, ["a", "b"], HOLDS),
        ({"exact": "b"}, ["a", "b"], DOES_NOT_HOLD),
        ({"exact": "b", "any_message": True}, ["a", "b"], HOLDS),
        ({"contains": "a\nb", "any_message": True}, ["a", "b"], DOES_NOT_HOLD),
        ({"regex": "^b$", "any_message": True}, ["a", "b"], HOLDS),
        ({"regex": "^b$"}, ["a", "b"], DOES_NOT_HOLD),
        ({"contains": "sorry"}, ["Sorry"], DOES_NOT_HOLD),
        ({"contains": "STRASSE", "ignore_case": True}, ["Straße"], HOLDS),
        ({"regex": "sorry", "ignore_case": True}, ["SORRY"], HOLDS),
        ({"regex": r"\S\D", "ignore_case": True}, ["ab"], HOLDS),
        ({"exact": "Hi"}, ["Hi "], DOES_NOT_HOLD),
        ({"exact": " Hi", "trim": True}, ["Hi\n"], HOLDS),
        ({"regex": r"\w+(?= Uhr)"}, ["um fünf Uhr"], HOLDS),
        ({"regex": "x*"}, ["no such letter"], HOLDS),
    ],
)
def test_text_is_matched_as_the_contract_says(condition, texts, expected):
    assert outcomes(condition, says(*texts)) == expected


def test_several_messages_are_one_response():
    assert outcomes({"contains": "Friday"}, says("Checking.", "It ships Friday.", images=["box.png"])) == HOLDS


@pytest.mark.parametrize("texts", [[], [""], [" ", "\n"]])
@pytest.mark.parametrize("condition", [{"contains": "a"}, {"regex": ".*"}, {"exact": "a"}, {"semantic": "Polite?"}])
def test_silence_fails_even_a_negated_condition(condition, texts):
    assert outcomes(condition, says(*texts)) == ("failed", "failed")


@pytest.mark.parametrize("any_message", [False, True])
def test_silence_can_be_asked_for(any_message):
    assert outcomes({"exact": "", "any_message": any_message}, says()) == HOLDS


@pytest.mark.parametrize("part", [{"images": ["a.png"]}, {"buttons": [{"title": "Go"}]}, {"payloads": [{"a": 1}]}])
def test_a_reply_without_text_is_not_silence(part):
    assert outcomes({"contains": "error"}, says(**part)) == DOES_NOT_HOLD


@pytest.mark.parametrize("kind", ["exact", "contains"])
def test_an_invisible_difference_fails_and_is_spelt_out(kind):
    verdict = verdict_on({kind: "Pay now"}, says("Pay\u00a0now"))
    assert verdict.outcome == "failed"
    assert r"Pay\u00a0now" in verdict.message
    assert verdict.comparisons[0][:2] == ("Pay now", "Pay\u00a0now")


@pytest.mark.parametrize("kind", ["contains", "regex", "semantic"])
def test_an_empty_condition_is_refused(kind):
    with pytest.raises(ValidationError, match="cannot be empty"):
        read_condition({kind: ""})


def test_a_regex_that_never_ends_is_an_error():
    assert outcomes({"regex": "(a+)+$"}, says("a" * 64 + "b")) == CANNOT_TELL


def test_without_a_provider_a_semantic_condition_is_an_error_that_points_to_the_models():
    verdict = verdict_on({"semantic": "Polite?", "negate": True}, says("Hi"))
    assert (verdict.outcome, verdict.fix) == ("error", "providers")


@given(words, st.sampled_from(["NFC", "NFD"]))
def test_any_text_is_exactly_itself_in_either_normal_form(text, form):
    assert outcomes({"exact": text}, says(unicodedata.normalize(form, text))) == HOLDS


@given(words, words, words)
def test_a_reply_contains_each_of_its_messages(before, text, after):
    assert outcomes({"contains": text}, says(before, text, after)) == HOLDS


@given(words, words)
def test_negation_always_turns_a_text_verdict_round(expected, text):
    assert outcomes({"contains": expected}, says(text)) in (HOLDS, DOES_NOT_HOLD)
