import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.lib.bubbles import with_quotes, with_what_went
from studio.lib.markdown import MOST_SIGNS

PIECES = ["*", "**", "_", "`", "```", "~~", "\n", "\n\n", "- ", "1. ", "> ", "# ", "|", "|-|-|\n", "\\", " ", "\t"]
PIECES += ["[", "![", "](https://a.test/b)", "](javascript:b)", '](https://a.test "b")', "<b>", "&lt;", '"', "a", "b 1"]
messages = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
OWN_TAGS = re.compile(
    r"</?(p|ul|ol|li|em|strong|s|code|pre|br|hr|blockquote|table|thead|tbody|tr|th|td|bdi|a|mark)"
    r'( hidden| dir=\w+| (class|value|tabindex|target|rel)="[\w -]+"| (href|title)="https://[^"<>]*")*>'
)


def seen(text, *quotes):
    formatted = with_quotes(text, quotes).formatted
    return re.sub('<bdi hidden>.*?</bdi>| dir=\\w+| (title|target|rel|tabindex)=".*?"', "", formatted, flags=re.S)


@pytest.mark.parametrize(
    "text",
    [
        "One\ntwo\n\n    three\n---",
        "2 * 3 * 4 and 2*3*4 and 2**3 + 4**5 and (1+2)*(3+4)*5",
        "Set snake_case_name in __init__.py",
        "Card 4111-****-****-1234, number ***-**-6789",
        "- 5 degrees",
        "> 3 bags",
        "# of bags: 2",
        "D:\\new\\*.txt &amp; <b>this</b>",
        "[1]: https://a.test\n[Press](javascript:alert(1)) [here](/sign-out/) [or](//a.test)",
        "| a |\n|---|\n| b | a cell too many |",
        pytest.param("**a** " * MOST_SIGNS, id="too many signs"),
        pytest.param("|a" * 100 + "\n" + "|-" * 100 + "\na" * 100, id="too many cells"),
    ],
)
def test_text_that_formatting_would_falsify_is_shown_as_it_was_sent(text):
    bubble = with_quotes(text, [])
    assert (bubble.formatted, html.unescape(bubble.exact)) == ("", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "**A** *b*\r\n_c_ ~~d~~ `<e>`",
            "<p><strong>A</strong> <em>b</em><br><em>c</em> <s>d</s> <code>&lt;e&gt;</code></p>",
        ),
        ("这是**重要**的", "<p>这是<strong>重要</strong>的</p>"),
        ("## Fares\n- a\n- b", '<p class="title">Fares</p><ul><li>a</li><li>b</li></ul>'),
        ("1. 1\n7. 7", '<ol><li value="1">1</li><li value="7">7</li></ol>'),
        ("```py\npy\n\n  *b*\n```", "<pre>py<br><br>  *b*</pre>"),
        ("[a](https://a.test/b_(c))b", '<p><a href="https://a.test/b_(c)">a</a>b</p>'),
        ("![A map](https://a.test/m.png)", '<p><a href="https://a.test/m.png" class="image">A map</a></p>'),
        (
            "| a |\n|--:|\n| b\\|c |",
            '<table><thead><tr><th class="to-right">a</th></tr></thead>'
            '<tbody><tr><td class="to-right">b|c</td></tr></tbody></table>',
        ),
    ],
)
def test_markdown_is_formatted(text, expected):
    assert seen(text) == expected


@settings(max_examples=1000)
@given(messages, messages)
def test_a_formatted_message_holds_the_exact_text_and_no_tag_of_the_bot(text, quote):
    if formatted := with_quotes(text, [quote]).formatted:
        words = OWN_TAGS.sub("", formatted)
        assert "<" not in words and html.unescape(words) == text


def test_a_quote_is_marked_across_formatting_and_only_where_it_stands():
    assert seen("Pay **5** now, not **5** later", "**5** now") == (
        "<p>Pay <strong><mark>5</mark></strong><mark> now</mark>, not <strong>5</strong> later</p>"
    )


@pytest.mark.parametrize(("quote", "is_hidden"), [("**", True), ("a.test", True), ("**here**", False)])
def test_the_exact_text_is_shown_when_formatting_would_hide_a_quote(quote, is_hidden):
    bubble = with_quotes("Pay [**here**](https://a.test)", [quote])
    assert bubble.hides_a_mark == is_hidden and f"<mark>{quote}</mark>" in bubble.exact


def test_words_that_went_are_marked_in_a_formatted_message_and_so_is_formatting_that_went():
    assert "<del>5</del></strong>" in with_what_went("Pay **5**", "Pay **6**").formatted
    assert with_what_went("Pay **5**", "Pay 5").hides_a_mark
