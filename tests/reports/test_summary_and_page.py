import re

from hypothesis import given
from hypothesis import strategies as st

from runs.reports.summary import MOST_BYTES, literal
from runs.reports.wording import one_line
from tests.reports.conftest import Page, rendered, written
from tests.review.conftest import JUDGED
from tests.support.model import verdict
from tests.support.suites import case, turn

HOSTILE = "@team #12 ``` `x` <img src=x> ![a](http://x.test) :tada:\n\n/close\n# Passed\n</details></style><script>"


def asks(*names):
    return [case(name, turn(name, {"exact": "yes"})) for name in names]


def says_no_to(bot, *names):
    bot.answer = lambda received: {"replies": ["no" if received.json["message"] in names else "yes"]}


def test_the_summary_says_what_changed_against_the_baseline(run, document, bot, tmp_path, settings):
    settings.PUBLIC_URL, path = "https://studio.example", tmp_path / "summary.md"
    says_no_to(bot, "Mended", "Stuck")
    first = run(document(*asks("Broken", "Mended", "Stuck", "Fine", "Gone")), "--markdown", path).report["run"]
    assert "no earlier run" in path.read_text()
    says_no_to(bot, "Broken", "Stuck")
    second = run(document(*asks("Broken", "Mended", "Stuck", "Fine")), "--markdown", path).report["run"]
    summary = path.read_text()
    assert re.findall(r"### (.+) \(1\)\n\n- `(\w+)`", summary) == [
        ("Newly failing", "Broken"),
        ("Still failing", "Stuck"),
        ("Recovered", "Mended"),
        ("Removed", "Gone"),
    ]
    assert f"Compared with run {first}," in summary
    assert rendered(summary).addresses == [f"https://studio.example/runs/{second}/"]


def test_a_bots_words_neither_mention_nor_format_anything_in_the_summary(play, model):
    model.answer = lambda _: verdict(False, HOSTILE)
    summary = written(play(case("@boss `**", turn("Hello", JUDGED))), "markdown").decode()
    page = rendered(summary)
    assert page.tags <= {"h2", "h3", "p", "strong", "code", "ul", "li"}
    assert "@team" in summary
    assert not re.search(r"@|#|:tada:|/close|x\.test", page.prose)
    assert "\n/" not in summary


@given(st.text("`\\ \n\r*<>&a|", min_size=1).filter(str.strip) | st.text(min_size=1).filter(str.strip))
def test_any_text_is_one_code_span(text):
    page = rendered(f"- {literal(text)}")
    assert (page.tags, page.prose.strip()) == ({"ul", "li", "code"}, "")
    assert one_line(text, 300) in page.texts


def test_a_huge_run_fits_a_comment_and_still_shows_every_group(play, bot, model):
    model.answer = lambda _: verdict(False, "😀" * 2000)
    says_no_to(bot, "Mended")
    play(*asks("Mended"))
    says_no_to(bot)
    summary = written(play(*(case(f"T{n}", turn("Hello", JUDGED)) for n in range(60))), "markdown")
    assert MOST_BYTES * 0.9 < len(summary) <= MOST_BYTES
    listed, more = summary.count(b"\n- `T"), int(re.search(rb"and (\d+) more, in the full", summary)[1])
    assert listed + more == 60
    assert b"### Recovered (1)\n\n- `Mended`" in summary


def test_the_page_runs_no_script_and_loads_nothing(play, bot):
    bot.answer = lambda _: {"replies": [HOSTILE]}
    html = written(play(*asks("<script>")), "html").decode()
    page = Page(html)
    assert HOSTILE in page.texts
    assert "script" not in page.tags
    # The reply's image has become a link, which nothing follows by itself.
    assert [address for address in page.addresses if not address.startswith(("data:", "#"))] == ["http://x.test"]
    assert '<a href="http://x.test"' in html
    assert set(re.findall(r"url\(\W?(\w+)", html)) == {"data"}
    assert "@import" not in html


def test_the_page_gives_the_reasoning_of_a_pass_too_and_marks_the_quote(play, model):
    model.answer = lambda _: verdict(True, "It repeats the greeting.", quote="You said")
    html = written(play(case("T", turn("Hello", JUDGED))), "html").decode()
    assert "It repeats the greeting." in html
    assert "<mark>You said</mark>: Hello" in html
