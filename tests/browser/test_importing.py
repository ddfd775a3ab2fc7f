from playwright.sync_api import expect

from tests.support.files import as_xlsx


def choose(page, name, content):
    page.get_by_label("Choose files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def preview(page):
    return page.get_by_role("region", name="Preview")


def press_import(page):
    page.get_by_role("button", name="Import", exact=True).click()


def test_a_spreadsheet_is_mapped_previewed_and_imported_and_its_test_says_what_it_lost(page):
    page.get_by_role("link", name="Import").click()
    rows = [["Fall", "Frage", "Antwort", "Laune"], ["Katze", "Can I bring my cat?", "cabin", "ruhig"]]
    choose(page, "Fragen.xlsx", as_xlsx(Tests=rows))
    expect(preview(page)).to_contain_text("Choose the column that holds the user’s message")
    for column, use in (("Fall", "Test name"), ("Frage", "The user’s message"), ("Antwort", "Reply contains")):
        with page.expect_response("**/import/"):
            page.get_by_label(column, exact=True).select_option(label=use)
    expect(preview(page)).to_contain_text("1 test, with 1 turn and 1 condition")
    expect(preview(page)).to_contain_text("Fragen.xlsx, line 2 (Katze)")
    expect(page.get_by_role("link", name="1 thing not carried over")).to_be_in_viewport()
    press_import(page)
    page.get_by_role("link", name="Katze").click()
    expect(page.locator("#lost")).to_contain_text("The column “Laune” was not understood")
    page.locator("#lost").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#lost")).to_have_count(0)

    page.get_by_role("button", name="Run test").click()
    page.get_by_role("link", name="run 1").click()
    page.get_by_role("button", name="Keep as a test").click()
    page.get_by_label("The bot must say exactly the same").check()
    page.get_by_role("button", name="Make test").click()
    expect(page.get_by_role("heading", name="Katze (copy)")).to_be_visible()
    expect(page.locator("#turns")).to_contain_text("Reply is exactly")


def test_a_folder_of_many_files_goes_into_a_new_suite(page, tmp_path):
    (folder := tmp_path / "chats" / "old").mkdir(parents=True)
    for number in range(120):
        (folder / f"chat {number}.txt").write_text(f"User: Hi {number}\nBot: Hello")
    (folder / "logo.png").write_bytes(b"\x89PNG")
    page.get_by_role("link", name="Import").click()
    page.get_by_label("Import into").select_option(label="A new suite…")
    page.get_by_label("Name of the new suite").fill("Old chats")
    page.get_by_label("Choose a folder").set_input_files(folder.parent)
    expect(preview(page)).to_contain_text("120 new tests and 0 changed, in Old chats")
    expect(preview(page)).to_contain_text("chats/old/logo.png")
    press_import(page)
    expect(page.get_by_role("heading", name="Old chats")).to_be_visible()


def test_another_encoding_can_be_picked_and_a_paste_joins_the_suite_that_it_was_opened_from(page):
    page.get_by_role("link", name="Flight support").click()
    page.get_by_role("link", name="Import").click()
    choose(page, "a.csv", "User\nя".encode("cp1251"))
    page.get_by_label("Encoding").select_option("cp1253")
    expect(preview(page)).to_contain_text("This is not CP1253 text")
    page.get_by_label("Encoding").select_option("cp1251")
    expect(preview(page)).to_contain_text("я")
    page.get_by_role("button", name="Remove").click()
    page.get_by_label("Or paste").fill("User: Where is my bag?\nBot: In Oslo.")
    page.get_by_role("button", name="Preview").click()
    expect(preview(page)).to_contain_text("Reply is exactly In Oslo.")
    press_import(page)
    expect(page.get_by_role("heading", name="Flight support")).to_be_visible()
    expect(page.get_by_role("link", name="Where is my bag?")).to_be_visible()
