import html
import re

from hypothesis import given
from hypothesis import strategies as st

from studio.lib.bubbles import highlight
from studio.lib.display import side_by_side, visible

markup = st.text("ab <>&\"'/", max_size=30)


def words_of(shown):
    return html.unescape(re.sub("<[^>]+>", "", shown)).replace("·", " ")


def test_only_the_difference_is_marked_and_it_is_made_visible():
    expected, actual = side_by_side("Pay now", "Pay\u00a0now")
    assert expected == 'Pay<del><span class="unseen" title="space">·</span></del>now'
    assert actual == 'Pay<ins><span class="unseen" title="no-break space">NBSP</span></ins>now'


def test_outer_spaces_and_zero_width_characters_show():
    assert re.sub("<[^>]+>", "", visible(" a b\u200b\n")) == "·a bU+200B↵\n"


def test_an_emoji_stays_whole_but_a_joiner_or_selector_that_is_the_difference_shows():
    family, heart = "👨\u200d👩\u200d👧", "❤\ufe0f"
    assert visible(f"{family} {heart}") == f"{family} {heart}"
    assert words_of(visible("a\u200db 👨\u200d")) == "aU+200Db 👨U+200D"
    assert words_of(side_by_side(heart, "❤")[0]) == "❤U+FE0F"
    assert words_of(side_by_side(family, "👨👩👧")[0]) == "👨U+200D👩U+200D👧"


@given(markup, markup)
def test_a_diff_holds_both_texts_whole_and_escaped(expected, actual):
    assert tuple(map(words_of, side_by_side(expected, actual))) == (expected, actual)


@given(markup, markup)
def test_a_highlight_changes_no_text_and_marks_only_what_is_there(text, quote):
    shown = highlight(text, [quote])
    assert words_of(shown) == text
    assert ("<mark>" in shown) == bool(quote.strip() and quote in text)
