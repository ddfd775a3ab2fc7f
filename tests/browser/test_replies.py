"""Whatever a bot says is shown well, and stays text."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import follow, press, scrolls_sideways
from tests.support.replies import AWKWARD, MARKDOWN, markup
from tests.support.suites import case, suite, turn

SELECT = """(bubble, [from, to]) => {
  const walker = document.createTreeWalker(bubble, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) if (walker.currentNode.parentElement.checkVisibility()) texts.push(walker.currentNode);
  const [first, last] = [from, to].map((words) => texts.find((text) => text.data.includes(words)));
  getSelection().setBaseAndExtent(first, first.data.indexOf(from), last, last.data.indexOf(to) + to.length);
}"""


@pytest.fixture
def play(serve, studio, page):
    """Runs a test in which the bot gives these replies, and opens its result."""

    def with_replies(*replies, name="Replies", tag="smoke"):
        def bot(received):
            said = replies[int(received.json["message"])]
            return {"replies": [said], "slots": {"said": said}, "buttons": [{"title": said[:300], "payload": "/"}]}

        turns = [turn(str(number), {"regex": "."}) for number in range(len(replies))]
        turns[-1]["conditions"] += [{"contains": replies[-1][-12:], "negate": True}, {"exact": "Something else"}]
        studio.load(suite(serve(bot), case(name, *turns, tags=[tag]), name=name))
        page.reload()
        follow(page, name)
        press(page, "Run suite")
        expect(page.locator(".bubble.bot mark").last).to_be_visible()

    return with_replies


def each_page(page, report):
    """The result, the editor and the report."""
    result = page.url
    yield
    page.get_by_role("link", name="Edit test").click()
    expect(page.locator("#composer")).to_be_visible()
    yield
    report.write_bytes(page.request.get(f"{result.partition('/runs/')[0]}/runs/1/download/html/").body())
    page.goto(report.as_uri())
    yield


def test_words_selected_in_a_formatted_reply_make_a_condition_that_holds(play, page):
    play(MARKDOWN, "The last words")
    page.get_by_role("link", name="Edit test").click()
    first = page.locator(".turn").first
    bubble = first.locator(".bubble.bot")
    expect(bubble.get_by_role("listitem")).to_have_count(4)

    def check(start, end, expected):
        bubble.evaluate(SELECT, [start, end])
        page.locator("#check-selection").click()
        line = first.locator(".conditions .line", has_text=expected)
        expect(line.get_by_role("img", name="Passed")).to_be_visible()

    check("code is", "and it", "code is **QX41LM** and it")
    check("Economy", "Free", "| Business | Free")
    bubble.get_by_text("Exact text").click()
    assert bubble.inner_text().endswith(MARKDOWN)
    check("[the", "rules]", "[the fare rules]")


def test_a_bots_markup_never_runs_and_loads_nothing(play, page, studio, serve, tmp_path):
    outside, asked = serve(lambda _: "<p>Outside</p>"), []
    page.context.on("request", lambda request: asked.append(request.url))
    play(*markup(outside.url), name='<img src="/loaded">', tag="<i>tag</i>")

    for _ in each_page(page, tmp_path / "report.html"):
        expect(page.locator(".bubble.bot", has_text="<script>")).to_have_count(2)
        expect(page.locator("main :is(script, iframe, style, link, meta, i, [src*=loaded], [onerror])")).to_have_count(
            0
        )
        links = page.locator(".bubble a")
        assert links.evaluate_all("links => links.map((link) => link.origin)") == [outside.url] * 3
        assert page.evaluate("window.ran") is None and outside.received == []
        assert [url for url in asked if "loaded" in url or not url.startswith((studio.url, "file:", "data:"))] == []

    page.go_back()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Pay here").click()
    assert opened.value.evaluate("[document.referrer, window.opener]") == ["", None]


def test_long_and_right_to_left_text_fits_every_page(play, page, tmp_path):
    page.set_viewport_size({"width": 1024, "height": 700})
    play(*AWKWARD.values(), name=f"{AWKWARD['right to left'][:30]} 改签 🧳 {'x' * 120}")

    for _ in each_page(page, tmp_path / "report.html"):
        assert scrolls_sideways(page) == []
        expect(page.locator(".bubble.bot").first).to_have_css("direction", "rtl")
        expect(page.locator(".markdown ul").first).to_have_css("direction", "rtl")
        longest = page.locator(".bubble[data-long]").last
        assert longest.bounding_box()["height"] < 700 or page.url.startswith("file:")
        page.evaluate("document.fonts.ready")
        box, mark = longest.bounding_box(), longest.locator("mark").last.bounding_box()
        assert box["y"] < mark["y"] < box["y"] + box["height"]
