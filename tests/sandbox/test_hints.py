import pytest

from tests.sandbox.support import broken, context


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("import requests", "use http.get"),
        ("from urllib.request import urlopen", "use http.get"),
        ("import logging", "use print"),
        ("import sys\nsys.exit(1)", "use return"),
        ("import pandas", "lists the modules"),
        ("exit()", "End the script with return"),
        ("assert not bot_utterances", 'To fail the bot, return False, "reason"'),
        ("return bool(re.search('a', 'a'))", "Add “import re”"),
        ("return true", "Write True"),
        ("return conversation_state.slots.city == 'Oslo'", 'write ["city"]'),
        ("return conversation_state.last_message == ''", "it has slots, latest_message and turns"),
        ("import re\nreturn re.search('a', 'a'), 'found'", "put bool(...) around it"),
        ("return False, ['a']", "Put str(...) around the message"),
    ],
)
def test_a_common_slip_is_an_error_that_says_what_to_write(sandbox, code, hint):
    assert hint in str(broken(sandbox, code, context(slots={"city": "Oslo"})))


def test_nobody_is_told_to_turn_the_text_false_into_a_pass(sandbox):
    assert "bool" not in str(broken(sandbox, "return 'False'"))
