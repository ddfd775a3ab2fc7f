"""What to write instead, for the slips that people commonly make. Each hint is "" or begins with a space."""

from typing import Any

from .catalogue import MODULES

_SPELLINGS = {"true": "True", "false": "False", "null": "None", "slots": "conversation_state.slots"}
_INSTEAD_OF_MODULE = {
    **dict.fromkeys(("requests", "httpx", "urllib", "http"), "; use http.get or http.post instead."),
    **dict.fromkeys(("logging", "traceback", "warnings"), "; use print, whose output is shown with the result."),
    **dict.fromkeys(("openai", "anthropic"), "; use llm_api instead."),
    "sys": "; use return to end the script, and print for output.",
    "os": "; put settings in variables instead.",
    "pytz": "; use zoneinfo instead.",
    "dateutil": "; use datetime instead.",
}


def refused_import(name: str) -> str:
    ending = _INSTEAD_OF_MODULE.get(name.partition(".")[0], ". The script editor lists the modules that they can.")
    return f"Scripts cannot import “{name}”{ending}"


def for_error(error: BaseException) -> str:
    if isinstance(error, AssertionError):
        return ' An assert that does not hold is an error. To fail the bot, return False, "reason".'
    if isinstance(error, SystemExit) or (isinstance(error, NameError) and error.name in ("exit", "quit")):
        return " End the script with return True or return False."
    if isinstance(error, NameError) and error.name in MODULES:
        return f" Add “import {error.name}” at the top."
    if isinstance(error, NameError) and error.name in _SPELLINGS:
        return f" Write {_SPELLINGS[error.name]}."
    if isinstance(error, AttributeError) and type(error.obj) is dict:
        return f' For an entry of a dict, write ["{error.name}"] or .get("{error.name}").'
    return ""


def for_returned(value: Any) -> str:
    if isinstance(value, tuple) and len(value) == 2:
        return " Put str(...) around the message." if isinstance(value[0], bool) else for_returned(value[0])
    # bool() of the text "False" would be a pass.
    return "" if isinstance(value, str | tuple) else " If this is the result of a test, put bool(...) around it."
