import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.bots.connectors.http.pasting import Paste
from studio.bots.connectors.http.shell import split_words
from tests.bots.http.shapes import KEY, for_cmd

URL = "https://bot.example.com"
WORDS = st.lists(st.text(st.sampled_from("ab \n\"'\\^%$`&|;{}!ü🙂")), min_size=1, max_size=4)


def pasted(body, rest="", path="/chat", **roles):
    return Paste(f"curl '{URL}{path}' {rest} -d {shlex.quote(json.dumps(body))}", roles)


@given(WORDS)
def test_any_words_survive_the_quoting_of_either_shell(words):
    assert split_words(shlex.join(["curl", *words])) == split_words(for_cmd("curl", *words)) == ["curl", *words]


@pytest.mark.parametrize(
    "command",
    [
        rf"""curl '{URL}' --data-raw $'{{"q":"It\'s \u00fc\ud83d\ude42\u0021"}}' --compressed | jq .""",
        f"""$ curl -sSXPOST --url {URL} --json '{{"q":"It'\\''s ü🙂!"}}'""",
        f'''curl --location "{URL}" ^\r\n--data "{{\\"q\\":\\"It's ü🙂!\\"}}"''',
        f'''curl "{URL}" -X POST --data-raw "{{""q"":""It's ü🙂!""}}"''',
        f'''curl.exe {URL} -d "{{\\"q\\":\\"It's ü🙂!\\"}}"''',
    ],
)
def test_commands_are_read_as_browsers_postman_and_people_write_them(command):
    paste = Paste(command, {})
    assert (paste.settings["url"], paste.settings["method"]) == (URL, "POST")
    assert [(spot.value, spot.role) for spot in paste.spots] == [("It's ü🙂!", "message")]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"Invoke-WebRequest {URL}", "must start with curl"),
        (f"curl {URL} -d 'half", "never closed"),
        (f'curl {URL} -H "X-Key: $KEY"', "shell variable"),
        (f"curl {URL} -d $(date)", "Nothing is run"),
        (f"curl {URL} -d @body.json", "from a file"),
        (f"curl {URL} -F q=hi", "Multipart"),
        (f"curl {URL} --config other", "--config is not supported"),
        (f"curl {URL} -d '{{oops'", "not valid JSON"),
        ("curl ftp://bot.example.com", "not a valid http"),
        ("curl -s", "no address"),
        ("curl " + "a" * 100_000, "the limit"),
        (f"curl {URL} --header 'Authorization: ••••••'", "dots or a variable"),
        (f"curl {URL} --header 'X-Api-Key: {{{{key}}}}'", "dots or a variable"),
        ("curl -g '{{base}}/chat'", "Postman variable"),
    ],
    ids=range(14),
)
def test_a_command_that_cannot_be_used_is_refused_with_the_cause(command, cause):
    with pytest.raises(ValueError, match=cause):
        Paste(command, {})


@given(
    st.lists(
        st.sampled_from(
            [
                URL,
                "-d",
                "-H",
                "-b",
                "-u",
                "-x",
                "-G",
                "a=b",
                "'a: b'",
                "'[]'",
                "'[1]'",
                "-",
                "[",
                '\'{"role":"user"}\'',
                '\'[{"role":"user"}]\'',
            ]
        )
    )
)
def test_any_command_is_either_read_or_refused(words):
    try:
        assert Paste(" ".join(["curl", *words]), {}).settings["url"].startswith("http")
    except ValueError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("body", "rest", "path", "secret"),
    [
        ({}, f"-H 'X-Api-Key: {KEY}'", "", "header:X-Api-Key"),
        ({}, f"-H 'X-Odd: Bearer {KEY}'", "", "header:X-Odd"),
        ({}, f"-b 'login={KEY}'", "", "header:Cookie"),
        ({}, f"-u me:{KEY}", "", "header:Authorization"),
        ({}, f"-x proxy.example.com:3128 -U me:{KEY}", "", "proxy:proxy password"),
        ({}, f"-e 'https://shop.example.com/?token={KEY}'", f"?access_token={KEY}", "query:access_token"),
        ({}, "", f"/webhook/{KEY}/chat", "value:webhook"),
        ({"auth": {"password": KEY}}, "", "", "value:password"),
    ],
)
def test_a_credential_becomes_a_secret_wherever_it_sits(body, rest, path, secret):
    paste = pasted(body | {"message": "Hi"}, rest, path)
    assert list(paste.secrets) == [secret]
    assert KEY not in repr([paste.settings, [spot.shown for spot in paste.spots]])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"sender": "me", "message": "Hi"}, {"sender": "{{session}}", "message": "{{message}}"}),
        (
            {"query": "Hi", "conversation_id": "", "user": "me", "max_tokens": 9},
            {"query": "{{message}}", "conversation_id": "{{bot_session}}", "user": "me", "max_tokens": 9},
        ),
        ({"question": "Hi", "history": []}, {"question": "{{message}}", "history": ["{{history}}"]}),
        ({"text": "Hi", "requestId": "r1"}, {"text": "{{message}}", "requestId": "{{uuid}}"}),
    ],
)
def test_the_places_of_message_session_and_history_are_guessed(body, expected):
    assert json.loads(pasted(body).settings["body"]) == expected


def test_history_keeps_the_shape_of_the_pasted_messages():
    settings = pasted({"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}).settings
    assert json.loads(settings["history_bot"]) == {"role": "model", "parts": [{"text": "{{text}}"}]}


def test_the_browsers_own_conversation_is_not_shared_by_every_test():
    paste = pasted({"q": "Hi"}, "-b 'login=abc; sessionid=mine'")
    assert (paste.secrets, paste.settings["cookies"]) == ({"header:Cookie": "login=abc"}, True)
    assert pasted({"q": "Hi"}, path="/v1/sessions/a81f/say").settings["url"] == URL + "/v1/sessions/{{session}}/say"


def test_pointing_overrules_a_guess_but_cannot_uncover_a_credential():
    paste = pasted({"q": "Hi", "pin": "4711", "token": KEY}, **{"role:body:pin": "secret", "role:body:token": "fixed"})
    assert paste.secrets == {"value:pin": "4711", "value:token": KEY}


def test_the_brackets_that_chrome_escapes_in_an_address_are_plain_brackets():
    assert Paste(rf"curl '{URL}/?input\[text\]=Hi'", {}).settings["url"] == URL + "/?input[text]={{message}}"


def test_the_empty_body_that_postman_writes_does_not_take_the_message():
    settings = Paste(f"curl --location '{URL}/?say=Hi%20there' --data ''", {}).settings
    assert (settings["method"], settings["url"], settings["body"]) == ("POST", URL + "/?say={{message}}", "")


@pytest.mark.parametrize("history", [[["Mine", "Old"]], [{"isUser": True, "text": "Mine"}]])
def test_a_history_of_an_unusual_shape_is_not_sent_along_in_every_test(history):
    paste = pasted({"message": "Hi", "chat_history": history})
    assert json.loads(paste.settings["body"]) == {"message": "{{message}}", "chat_history": "{{history}}"}
    assert "unusual shape" in paste.command.notes[0]


def test_words_that_a_request_holds_twice_are_replaced_in_both_places():
    said = {"role": "user", "content": "Pasted", "parts": [{"type": "text", "text": "Pasted"}]}
    settings = pasted({"id": "chat-1", "messages": [said]}).settings
    assert "Pasted" not in str(settings) + str(pasted({"text": "Pasted", "displayText": "Pasted"}).settings)
    assert (json.loads(settings["body"])["id"], json.loads(settings["history_bot"])["role"]) == (
        "{{session}}",
        "assistant",
    )
