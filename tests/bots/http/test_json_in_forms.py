import json
from urllib.parse import parse_qs

from tests.support.suites import bot_data, case, suite, turn

MESSAGE = 'Say "a&b=c+d"\nin D:\\new'
TOKEN = "tok-0123456789"


def test_json_in_a_form_field_stays_valid_and_its_credential_becomes_a_secret(load, run, command, serve):
    bot = serve(lambda _: {"replies": ["Hi"]})
    body = f'lang=en&payload={{"text":"{{{{message}}}}","note":"a%26b","token":"{TOKEN}"}}'
    load(suite(bot_data(bot, body=body, body_format="form"), case("a", turn(MESSAGE, {"exact": "Hi"}))))
    done = run(saved="Suite")
    [payload] = parse_qs(bot.received[0].body.decode())["payload"]
    assert (done.code, json.loads(payload)) == (0, {"text": MESSAGE, "note": "a&b", "token": TOKEN})
    assert TOKEN not in command("export", "Suite").output
