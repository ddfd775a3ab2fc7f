import json

import yaml
from aiohttp import web
from playwright.sync_api import expect

from tests.bots.http.shapes import KEY, Desk, Stateless, Streaming, Ticketed
from tests.support.suites import bot_data, case, suite, turn

SAID = 'A "late" one\nin D:\\new'
TALK = [turn("One", {"exact": "Message 1 was: One"}), turn(SAID, {"exact": f"Message 2 was: {SAID}"})]
TOOL = {"tool": "find_order", "arguments": {"about": "Three"}}
SLOT = {"slot": "topic", "value": "orders"}


def paste(page, command):
    page.get_by_role("link", name="Bots").click()
    page.get_by_text("HTTP bot").last.click()
    page.get_by_label("Paste a cURL command").fill(command)
    expect(page.locator("#id_url")).not_to_be_empty()


def try_it(page):
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#tree")).to_be_visible()


def click(page, part, path, *, chosen=True):
    page.get_by_role("radio", name=part, exact=True).check()
    row = page.locator("#tree").get_by_title(path, exact=True)
    row.click()
    expect(row.get_by_text(part, exact=True)).to_have_count(int(chosen))


def save(page):
    expect(page.locator("#seen")).to_contain_text("Message 1 was: Hello")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#toasts")).to_contain_text("Saved")


def test_bots_of_four_shapes_are_connected_by_pasting_and_clicking(page, studio, serve):
    checks = {
        Desk: [TOOL, SLOT, {"button": "Track it"}, {"event": "ask_order"}],
        Ticketed: [TOOL, SLOT],
        Stateless: [],
        Streaming: [TOOL],
    }
    for shape, conditions in checks.items():
        bot = serve(shape())
        paste(page, shape.command(bot.url))
        if shape is Ticketed:
            page.get_by_label("What goes in frage").select_option("message")
            expect(page.locator("#id_body")).to_contain_text('"frage": "{{message}}"')
        try_it(page)
        if shape is Ticketed:
            click(page, "Replies", "$.legal", chosen=False)
            click(page, "Replies", "$.zeile")
            click(page, "Slots", "$.merk")
            click(page, "Tool name", "$.schritte[0].was")
        save(page)
        assert len(bot.received) == 1

        tests = [case(name, *TALK, turn("Three", *conditions)) for name in ("First", "Second")]
        studio.load({"format": 1, "suite": shape.__name__, "tests": tests})
        report = studio.folder / "report.json"
        done = studio.command("run", shape.__name__, "--bot", f"127.0.0.1:{bot.port}", "--json", report)
        assert done.returncode == 0, done.stdout
        assert len(json.loads(report.read_text())["tests"]) == 2
    assert not any(KEY.encode() in file.read_bytes() for file in studio.data.rglob("*") if file.is_file())


def test_a_typed_path_changes_the_preview_and_a_refused_form_keeps_the_command(page, serve):
    bot = serve(Desk())
    paste(page, Desk.command(bot.url))
    try_it(page)
    page.get_by_text("Reading the answer", exact=True).click()
    page.locator("#id_mapping_replies").fill("$.result.gone")
    expect(page.locator("#mapper")).to_contain_text("matches nothing")
    page.locator("#id_mapping_replies").fill("$.result.intent.name")
    expect(page.locator("#seen .bubble.bot")).to_have_text("ask_order")
    assert len(bot.received) == 1

    page.locator("#id_mapping_replies").fill("result")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#id_mapping_replies_error")).to_be_visible()
    expect(page.get_by_label("Paste a cURL command")).to_have_value(Desk.command(bot.url))
    page.get_by_role("button", name="Guess the parts again").click()
    save(page)


def test_the_editor_checks_a_greeting_keeps_the_session_and_warns_of_what_is_not_mapped(page, studio, serve):
    bot = serve(lambda received: {"text": f"Heard {len(received.json['past'])} before"})
    settings = {"body": {"q": "{{message}}", "past": "{{history}}"}, "opening": {"body": {"past": []}}}
    studio.load(suite(bot_data(bot, mapping={"replies": "$.text"}, **settings), case("Greeted", turn("Hi"))))
    page.reload()
    page.get_by_role("link", name="Suite", exact=True).click()
    page.get_by_role("link", name="Greeted").click()
    page.get_by_role("button", name="greeting").click()
    expect(page.locator("#turns").get_by_text("Heard 0 before")).to_be_visible()
    page.get_by_label("What the user says next").fill("And then?")
    page.keyboard.press("Enter")
    expect(page.locator("#turns").get_by_text("Heard 3 before")).to_be_visible()
    assert yaml.safe_load(studio.command("export", "Suite").stdout)["tests"][0]["turns"][0]["greeting"]
    page.get_by_text("+ Add condition").last.click()
    page.get_by_label("Kind of condition").select_option("tool")
    page.get_by_label("Tool name").fill("refund")
    expect(page.get_by_text("mapping does not say where tool calls are").first).to_be_visible()


def test_an_address_is_enough_to_try_and_a_bot_that_wants_another_body_gets_advice(page, studio, serve):
    bot = serve(lambda _: web.json_response({"error": "input is required"}, status=422))
    page.goto(f"{studio.url}/bots/new/?kind=http")
    page.get_by_label("Address", exact=True).fill(f"{bot.url}/chat")
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#trial")).to_contain_text("It seems to expect another request")
    expect(page.get_by_label("Name", exact=True)).to_have_value(f"127.0.0.1:{bot.port}")
