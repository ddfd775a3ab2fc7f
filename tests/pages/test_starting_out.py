from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.suites.models import Case, Suite
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo bot", "kind": "demo"}


def connect(admin):
    admin.htmx("/bots/new/?kind=http", {"name": "Shop", "url": "http://127.0.0.1:1/", "timeout": 5, "concurrency": 1})
    return Bot.objects.get(name="Shop")


def test_a_new_studio_leads_to_a_bot_then_to_its_first_test_and_then_keeps_quiet(admin, sign_in, load):
    load(suite(DEMO, case("Sample", turn()), name="Shop tests"))
    assert "Connect your bot" in admin.get("/").text
    assert "An admin has to connect it" in sign_in(Role.AUTHOR).get("/").text
    bot = connect(admin)
    for page in ("/", "/bots/"):
        assert "Write the first test" in admin.get(page).text
        assert "Write the first test" not in sign_in(Role.VIEWER).get(page).text
    editor = admin.post(f"/suites/for-bot/{bot.pk}/", follow=True)
    assert (editor.context["case"].suite.name, editor.context["bot"]) == ("Shop tests (copy)", bot)
    admin.post(f"/suites/for-bot/{bot.pk}/")
    assert Suite.objects.count() == 2
    assert not any('id="start"' in admin.get(page).text for page in ("/", "/bots/"))


def test_only_a_test_with_no_name_is_named_by_its_first_message(admin, load):
    saved = load(suite(DEMO))
    for name in ("", "Mine"):
        test = admin.post(f"/suites/{saved.pk}/tests/new/", {"name": name}, follow=True).context["case"]
        for message in ("Where is\nmy bag?", "Thanks"):
            admin.htmx(f"/tests/{test.pk}/turns/", {"user": message})
    assert [test.name for test in Case.objects.all()] == ["Where is my bag?", "Mine"]


def test_a_suite_with_no_bot_is_offered_the_newest_instead_of_the_demo_bot(admin, load):
    load(suite(DEMO, name="Sample"))
    bot, imported = connect(admin), load({"format": 1, "suite": "Sheet", "tests": [case("A", turn())]})
    assert admin.get(imported.get_absolute_url()).context["bot"] == bot
