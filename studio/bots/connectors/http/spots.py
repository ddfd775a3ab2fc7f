"""The values of a pasted request, and a guess at what each is for."""

import re
from dataclasses import dataclass
from typing import Any

from studio.bots.connectors.http.calls import holds_a_credential
from studio.bots.connectors.http.guessing import SESSION_NAME, plain
from studio.bots.connectors.http.repeats import SPEAKERS
from studio.lib.endpoints import names_a_credential
from studio.lib.json_paths import walk
from studio.lib.text import shorten, write_cell

ROLES = {
    "fixed": "Send as it is",
    "message": "The message",
    "session": "Session id, made by Turnproof",
    "bot_session": "Session id, given by the bot",
    "history": "The earlier messages",
    "conversation": "The earlier messages, then this one",
    "slots": "The test's starting slots",
    "uuid": "A new id each time",
    "secret": "A secret",
    "dropped": "Leave out",
}
_MESSAGE_NAME = re.compile(r"(message|msg|text|query|question|prompt|input|utterance|content)$|^q$")
_PERSON_NAME = re.compile(r"(sender|user|visitor)(id)?")
_ONE_OFF_NAME = re.compile(r"(request|message|run|trace|correlation)id$|idempotency|nonce")
_HISTORY_NAME = re.compile(r"history|messages|conversation|turns|contents")
_SECRET_LOOK = re.compile(r"eyJ[\w-]+\.[\w-]+|(sk|pk|ghp|xox\w)[-_][\w-]{12}|(Bearer|Basic) \S{8}|bot\d+:[\w-]{20}")
_CHAT_COOKIE = re.compile(r"conv|thread|chat|dialog")


def speaker_of(item: Any) -> str:
    keys = (*SPEAKERS, "type")
    return next((item[key].lower() for key in keys if isinstance(item.get(key), str)), "") if type(item) is dict else ""


def is_users(item: Any) -> bool:
    return speaker_of(item) in ("user", "human", "customer")


def is_unknown_history(name: str, value: Any) -> bool:
    is_named = "history" in plain(name)
    return is_named and isinstance(value, list) and bool(value) and not is_conversation(name, value)


def is_conversation(name: str, value: Any) -> bool:
    if not isinstance(value, list):
        return False
    return any(map(is_users, value)) if value else bool(_HISTORY_NAME.search(plain(name)))


@dataclass
class Spot:
    # "body", "parameter", "path", "header" or "cookie"
    place: str
    label: str
    # The key nearest to the value.
    name: str
    value: Any
    role: str = "fixed"

    @property
    def key(self) -> str:
        return f"role:{self.place}:{self.label}"

    @property
    def is_credential(self) -> bool:
        if not isinstance(self.value, str):
            return False
        if self.place == "cookie" or _SECRET_LOOK.match(self.value):
            return True
        if self.place == "path":
            return len(self.value) >= 20 and ("hook" in self.name or names_a_credential(self.name))
        if self.place == "body":
            return holds_a_credential(self.name, self.value)
        return names_a_credential(self.name) and bool(self.value)

    @property
    def shown(self) -> str:
        return "••••••••" if self.is_credential or self.role == "secret" else shorten(write_cell(self.value), 60)

    @property
    def choices(self) -> dict[str, str]:
        if self.place == "cookie":
            roles = ["secret", "dropped"]
        elif is_unknown_history(self.name, self.value):
            roles = ["fixed", "history", "dropped"]
        elif isinstance(self.value, list) and is_conversation(self.name, self.value):
            ends_with_user = not self.value or is_users(self.value[-1])
            roles = ["fixed", "history", *(["conversation", "message"] if ends_with_user else []), "dropped"]
        else:
            roles = [role for role in ROLES if role != "conversation"]
        unfit = {"fixed"} if self.is_credential else set()
        unfit |= set() if self.place == "body" else {"history", "slots"}
        unfit |= {"dropped"} if self.place == "path" else set()
        unfit |= set() if isinstance(self.value, str) and self.value else {"secret"}
        return {role: ROLES[role] for role in roles if role not in unfit}


def guess_roles(spots: list[Spot]) -> None:
    for spot in spots:
        spot.role = _by_itself(spot)
    texts = [spot for spot in spots if spot.role == "fixed" and spot.place in ("body", "parameter")]
    has_session = any(spot.role.endswith("session") for spot in spots)
    lists = [spot for spot in spots if spot.role == "history"]
    message = max((spot for spot in texts if isinstance(spot.value, str)), key=_message_likeness, default=None)
    whole = next((spot for spot in lists if "conversation" in spot.choices and spot.value), None)
    if whole and not (message and _message_likeness(message)[0]):
        whole.role = "message" if has_session and len(whole.value) == 1 else "conversation"
    elif message:
        twins = (spot for spot in texts if spot.value == message.value and _message_likeness(spot)[0])
        for spot in (message, *(twins if message.value else ())):
            spot.role = "message"
    # Many bots keep one conversation for each user, and a fixed one would be shared by every test.
    for spot in texts:
        if not (has_session or lists) and spot.role == "fixed" and _PERSON_NAME.fullmatch(plain(spot.name)):
            spot.role, has_session = "session", True
        elif whole and not has_session and spot.role == "fixed" and spot.label == "id" and isinstance(spot.value, str):
            spot.role = "session"
    for spot in spots:
        name = plain(spot.name)
        might_be_the_session = not (has_session or lists) and re.search("sess|sid$", name)
        if spot.place == "cookie" and (_CHAT_COOKIE.search(name) or might_be_the_session):
            spot.role = "dropped"


def _by_itself(spot: Spot) -> str:
    name = plain(spot.name)
    if is_conversation(spot.name, spot.value) or is_unknown_history(spot.name, spot.value):
        return "history"
    if spot.place != "cookie" and _ONE_OFF_NAME.search(name):
        return "uuid"
    if spot.is_credential and not (SESSION_NAME.search(name) and name.endswith("key") and spot.place != "cookie"):
        return "secret"
    is_id = spot.value is None or (type(spot.value) in (str, int) and " " not in str(spot.value))
    if is_id and SESSION_NAME.search(name.removesuffix("s") if spot.place == "path" else name):
        return "bot_session" if spot.value in (None, "") else "session"
    return "slots" if name == "slots" and "slots" in spot.choices else "fixed"


def _message_likeness(spot: Spot) -> tuple[bool, bool, bool, int]:
    name = plain(spot.name)
    is_named = bool(_MESSAGE_NAME.search(name)) and "system" not in name
    is_graphql = bool(re.match(r"\s*(query|mutation)\b.*\{", spot.value, re.DOTALL))
    return is_named and not is_graphql, not is_graphql, " " in spot.value.strip(), len(spot.value)


def with_text(item: Any, text: str) -> Any:
    """A message of a conversation, with other words."""
    said = [
        (bool(_MESSAGE_NAME.search(plain(str(at[-1])))), len(value), value, at)
        for at, value in walk(item)
        if isinstance(value, str) and at[-1] not in (*SPEAKERS, "type", "id")
    ]
    # Some clients write the words twice, and the server may read either.
    best = max(said, key=lambda found: found[:2], default=())
    places = [found[3] for found in said if found[:3] == best[:3]]

    def rebuilt(value: Any, at: tuple[Any, ...]) -> Any:
        if isinstance(value, dict):
            return {key: rebuilt(inner, (*at, key)) for key, inner in value.items() if key != "id"}
        if isinstance(value, list):
            return [rebuilt(inner, (*at, index)) for index, inner in enumerate(value)]
        return text if at in places else value

    return rebuilt(item, ())
