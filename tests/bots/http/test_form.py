import pytest
import yaml

from runs.models import Errand
from studio.accounts.models import Role
from studio.bots.connectors.http.form import HttpBotForm
from studio.bots.models import Bot
from tests.bots.http.shapes import KEY, Desk
from tests.support.suites import case, suite, turn

URL = "https://bot.example.com/chat"
FORM = {"name": "Bot", "url": URL, "timeout": 30, "concurrency": 4}
OAUTH = {"oauth_token_url": "https://login.example.com/token", "oauth_client_id": "desk"}
EVERYTHING = {
    "name": "Bot",
    "kind": "http",
    "url": URL + "/{{bot_session}}",
    "method": "PUT",
    "headers": {"X-Token": "{{token}}"},
    "body": "q={{message}}&h={{history}}",
    "body_format": "form",
    "history": {"user": '{"me": "{{text}}"}'},
    "cookies": True,
    "setup": {"path": "/new", "method": "GET", "session": "$.id", "token": "$.token"},
    "opening": {},
    "mapping": {"format": "sse", "replies": ["$[*].data.a", "$[*].data.b"], "text_optional": True, "end": "[DONE]"},
    "reports": ["slots"],
    "headers_env": {"X-Key": "KEY"},
    "query_env": {"key": "KEY"},
    "proxy": "http://proxy.example.com:3128",
    "requests_per_minute": 60,
}


def save(admin, bot=None, **fields):
    return admin.htmx(f"/bots/{bot.pk}/" if bot else "/bots/new/?kind=http", FORM | fields)


def test_a_name_and_an_address_are_enough(admin):
    save(admin)
    assert Bot.objects.get().settings == {"name": "Bot", "kind": "http", "url": URL}


def test_every_setting_survives_import_the_form_and_export(admin, load, command):
    load(suite(EVERYTHING, case("Test", turn("Hi", {"exact": "Hi"}))))
    bot = Bot.objects.get()
    shown = {field.name: field.value() for field in HttpBotForm(record=bot, saved=bot.spec) if field.value()}
    shown |= {"headers-name": "X-Token", "headers-value": "{{token}}"}
    assert save(admin, bot, **shown).status_code == 200
    assert yaml.safe_load(command("export", "Suite").output)["bot"] == EVERYTHING


def test_typed_credentials_are_stored_encrypted_and_never_shown(admin, stored):
    typed = {"basic_user": "me", "basic_password": KEY, "client_secret": KEY, "proxy": f"http://me:{KEY}@proxy.test"}
    save(admin, body=f'{{"q": "{{{{message}}}}", "api_key": "{KEY}"}}', **OAUTH, **typed)
    bot = Bot.objects.get()
    assert set(bot.secrets) == {"header:Authorization", "oauth:client secret", "proxy:proxy password", "value:api_key"}
    assert KEY not in stored() + admin.get(f"/bots/{bot.pk}/").text


@pytest.mark.parametrize(
    "change",
    [{"url": "https://other.example.com"}, {"proxy": "http://proxy.example.com"}, OAUTH | {"client_secret": "new"}],
)
def test_changing_where_secrets_go_clears_them(admin, change):
    save(admin, basic_user="me", basic_password=KEY)
    save(admin, Bot.objects.get(), url=URL + "/v2")
    assert "header:Authorization" in Bot.objects.get().secrets
    save(admin, Bot.objects.get(), **change)
    assert "header:Authorization" not in Bot.objects.get().secrets


def test_another_token_address_asks_for_the_client_secret_again(admin):
    save(admin, **OAUTH, client_secret=KEY)
    moved = save(admin, Bot.objects.get(), **OAUTH | {"oauth_token_url": "https://other.example.com/token"})
    assert "Enter the client secret again" in moved.text
    assert Bot.objects.get().spec.oauth.token_url == OAUTH["oauth_token_url"]


def test_a_pasted_secret_is_not_sent_back_and_does_not_follow_to_another_host(admin):
    command = Desk.command("https://desk.example.com")
    assert KEY not in admin.htmx("/bots/curl/", {"curl": command}).text
    refused = save(admin, curl=command)
    assert "secrets are for another host" in refused.text
    assert KEY not in refused.text


def test_a_fault_in_a_folded_setting_is_shown_beside_it(admin):
    assert 'id="id_mapping_slots_error">slots is not a JSONPath' in save(admin, mapping_slots="slots").text


def test_a_preview_calls_no_bot_and_is_only_for_the_admin_who_tried(admin, sign_in, serve, work):
    bot = serve(lambda _: {"said": "<b>Hi</b>", "other": "Bye"})
    admin.htmx("/bots/new/try/?kind=http", FORM | {"url": bot.url})
    work()
    url = f"/errands/{Errand.objects.get().pk}/mapping/"
    assert "data-quotable>&lt;b&gt;Hi" in admin.htmx(url, {"mapping_replies": "$.said"}).text
    assert (
        "matches nothing" in admin.htmx(url, {"mapping_replies": "$.gone", "pick": '["gone"]', "target": "slots"}).text
    )
    assert len(bot.received) == 1
    assert [sign_in(role).htmx(url).status_code for role in (Role.ADMIN, Role.VIEWER)] == [404, 403]
