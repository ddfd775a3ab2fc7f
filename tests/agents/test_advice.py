import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.advice import advise


def titles(text, **settings):
    return [advice.title for advice in advise(text, **settings)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Was the response good?", ["“good” is vague"]),
        ("Did the bot acknowledge the user's complaint and offer at least one specific next step?", []),
        ("Is it helpful? Helpful means that it names a flight.", []),
        ("Does it name the fee as well as the date?", []),
        ("Did it apologise? Did it give a date?", ["This asks several questions"]),
        ("Did it apologise and does it give a date?", ["This asks several questions"]),
        ('Does it ask "Is that okay?" at the end?', []),
        ("Rate the reply from 1 to 5.", ["“Rate” asks for a grade"]),
        ("Does it state the exchange rate?", []),
        ("Did the bot reply quickly?", ["The judge cannot see “reply quickly”"]),
        ("Is the booking in the database?", ["The judge cannot see “database”"]),
        ("Does it use the name given earlier?", []),
    ],
)
def test_advice_names_the_words_that_it_is_about(text, expected):
    assert titles(text) == expected


def test_earlier_turns_are_out_of_sight_only_without_history():
    assert titles("Does it use the name given earlier?", sees_earlier_turns=False) == ["The judge cannot see “earlier”"]


@given(st.lists(st.sampled_from(["good", "database", "?", "Rate", "eventually", "and does it"]), max_size=8))
def test_quoted_examples_and_variables_draw_no_advice(words):
    said = " ".join(words)
    assert advise(f'Does it say "{said}" or “{said}” or {{{{ {said} }}}}?') == []


def test_advice_shows_while_writing_and_does_not_block_publishing(saved, edit, agent):
    saved()
    editor = edit("Empathy")
    page = editor.type(instructions="Was the response good?").text
    assert "“good” is vague" in page
    assert "The variable tone is not used" in page
    editor.publish()
    assert agent("Empathy").number == 2


def test_a_script_that_would_pass_by_a_slip_draws_advice_and_a_sound_one_none(saved, edit):
    saved()
    editor = edit("Limits")
    page = editor.type(code='return "refund" not in bot_utterances and variables.get("mots") != 3').text
    assert "matches only a whole reply" in page
    assert "mots is not a variable" in page
    sound = 'return "a" in bot_utterances[0] and variables.get("most") > variables.get("least", 0)'
    assert "notice warning" not in editor.type(code=sound).text
