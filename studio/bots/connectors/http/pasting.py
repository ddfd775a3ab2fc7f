"""Turns a cURL command into a bot's settings and secrets."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, unquote_plus, urlsplit, urlunsplit

from studio.bots.connectors.http.calls import CONTENT_TYPES, as_json_text, hide, without_credentials
from studio.bots.connectors.http.cookies import read_cookies, write_cookies
from studio.bots.connectors.http.curl import read_curl
from studio.bots.connectors.http.placeholders import placeholder
from studio.bots.connectors.http.spots import (
    Spot,
    guess_roles,
    is_conversation,
    is_unknown_history,
    is_users,
    speaker_of,
    with_text,
)
from studio.lib.endpoints import PROXY_SECRET, Secrets, basic_authorization, split_credentials, web_address
from studio.lib.json_paths import Location, spell, walk
from studio.lib.text import parse_json

MOST_VALUES = 300
# They describe the browser's connection, not the request.
_BROWSERS_OWN = re.compile(
    r"sec-.*|if-.*|host|content-length|accept-encoding|connection|te|priority|pragma|cache-control|dnt|postman-token"
    r"|upgrade-insecure-requests|transfer-encoding|expect"
)
_ORDINARY = {"accept", "accept-language", "content-type", "origin", "referer", "user-agent"}
_UNKNOWN_HISTORY = "Its earlier messages have an unusual shape. Say how each is written under “Sessions and greeting”."
_DROPPED = object()


class Paste:
    """`roles` overrules the guesses, by each spot's key."""

    def __init__(self, text: str, roles: Mapping[str, Any]) -> None:
        self.command = read_curl(text)
        self._spots: dict[str, Spot] = {}
        # The first pass finds the spots, and the second fills them by their roles.
        self._build()
        self.spots = list(self._spots.values())
        if len(self.spots) > MOST_VALUES:
            raise ValueError(f"It has more than {MOST_VALUES} values, which is the limit.")
        guess_roles(self.spots)
        for spot in self.spots:
            spot.role = roles[spot.key] if roles.get(spot.key) in spot.choices else spot.role
        self._build()
        if any(spot.role == "history" and is_unknown_history(spot.name, spot.value) for spot in self.spots):
            self.command.notes.append(_UNKNOWN_HISTORY)

    def _build(self) -> None:
        command = self.command
        self.secrets: Secrets = {}
        self.settings: dict[str, Any] = {"method": command.method, "body": "", "body_format": "json"}
        if command.body is not None:
            self._body(command.body)
        self.settings["url"] = self._url()
        self.settings["headers"] = self._headers()
        self.settings["cookies"] = command.keeps_cookies or bool(command.header("Cookie"))
        if command.proxy:
            self.settings["proxy"], in_proxy = split_credentials(_checked(command.proxy, "proxy"))
            for_proxy = basic_authorization(command.proxy_user) if command.proxy_user else None
            if for_proxy := for_proxy or in_proxy.get("header:Authorization"):
                self.secrets[PROXY_SECRET] = for_proxy

    def _spot(self, place: str, label: str, name: str, value: Any) -> Spot:
        spot = Spot(place, label, name, value)
        return self._spots.setdefault(spot.key, spot)

    def _filled(self, spot: Spot, as_it_is: Any) -> Any:
        if spot.role == "secret":
            return hide(spot.name or "value", spot.value, self.secrets)
        return {"fixed": as_it_is, "dropped": _DROPPED}.get(spot.role, placeholder(spot.role))

    def _url(self) -> str:
        parts = urlsplit(_checked(self.command.url, "address"))
        self.secrets |= split_credentials(urlunsplit(parts._replace(query="")))[1]
        steps = parts.path.split("/")
        for index, step in enumerate(steps):
            if re.search(r"\d", step) and not re.fullmatch(r"v\d[\w.]{0,8}", step):
                before = parts.path.split("/")[index - 1]
                steps[index] = self._filled(self._spot("path", f"part {index}", before or "path", unquote(step)), step)
        host = parts.netloc.rpartition("@")[2]
        return urlunsplit((parts.scheme, host, "/".join(steps), self._pairs(parts.query, "parameter"), ""))

    def _pairs(self, text: str, place: str) -> str:
        kept = []
        for index, pair in enumerate(filter(None, text.split("&"))):
            raw_name, equals, raw_value = pair.partition("=")
            name = unquote_plus(raw_name)
            label = f"{name} ({index + 1})" if f"&{text}".count(f"&{raw_name}=") > 1 else name
            spot = self._spot(place, label, name, unquote_plus(raw_value))
            if spot.role == "secret" and place == "parameter":
                self.secrets[f"query:{name}"] = spot.value
            elif (value := self._filled(spot, raw_value)) is not _DROPPED:
                kept.append(f"{raw_name}={value}" if equals or value else raw_name)
        return "&".join(kept)

    def _headers(self) -> list[tuple[str, str]]:
        public = []
        for name, value in self.command.headers.items():
            lower = name.lower()
            if lower == "cookie":
                self._cookies(value)
            elif lower == "proxy-authorization":
                self.secrets[PROXY_SECRET] = value
            elif lower == "referer":
                public.append((name, split_credentials(re.split("[?#]", value)[0])[0]))
            elif lower in _ORDINARY:
                if value != "*/*" and (lower, value) != ("content-type", CONTENT_TYPES[self.settings["body_format"]]):
                    public.append((name, value))
            elif not _BROWSERS_OWN.fullmatch(lower):
                spot = self._spot("header", name, name, value)
                if spot.role == "secret":
                    self.secrets[f"header:{name}"] = value
                elif (filled := self._filled(spot, value)) is not _DROPPED:
                    public.append((name, filled))
        return public

    def _cookies(self, header: str) -> None:
        spots = [self._spot("cookie", name, name, value) for name, value in read_cookies(header).items()]
        if kept := {spot.name: spot.value for spot in spots if spot.role == "secret"}:
            self.secrets["header:Cookie"] = write_cookies(kept)

    def _body(self, body: str) -> None:
        content_type = self.command.header("Content-Type").lower()
        if "multipart/" in content_type:
            raise ValueError("Multipart forms cannot be sent. The body must be JSON, a plain form or text.")
        if "json" in content_type or body.lstrip().startswith(("{", "[")):
            try:
                filled = self._json(parse_json(body), ())
            except ValueError as error:
                raise ValueError(f"Its body is not valid JSON: {error}.") from None
            text = "" if filled is _DROPPED else as_json_text(filled)
            self.settings["body"] = text and without_credentials(text, "json", self.secrets)
        elif "urlencoded" in content_type or (not content_type and "=" in body):
            self.settings |= {"body": self._pairs(body, "body"), "body_format": "form"}
        else:
            filled = self._filled(self._spot("body", "text", "text", body), body)
            self.settings |= {"body": "" if filled is _DROPPED else filled, "body_format": "text"}

    def _json(self, value: Any, location: Location) -> Any:
        name = next((key for key in reversed(location) if isinstance(key, str)), "")
        is_one_value = is_conversation(name, value) or is_unknown_history(name, value) or name == "slots"
        if is_one_value or not (value and isinstance(value, dict | list)):
            if name == "id" and len(location) > 1:
                name = f"{location[-2]}_id"
            spot = self._spot("body", spell(location, "").removeprefix(".") or "text", name, value)
            if is_conversation(name, value) and spot.role not in ("fixed", "dropped"):
                return self._conversation(value, spot.role)
            return self._filled(spot, value)
        if isinstance(value, dict):
            pairs = ((key, self._json(item, (*location, key))) for key, item in value.items())
            return {key: item for key, item in pairs if item is not _DROPPED}
        filled = (self._json(item, (*location, index)) for index, item in enumerate(value))
        return [item for item in filled if item is not _DROPPED]

    def _conversation(self, messages: list[Any], role: str) -> list[Any]:
        standing = [item for item in messages if speaker_of(item) in ("system", "developer")]
        users = next(filter(is_users, reversed(messages)), {"role": "user", "content": ""})
        bots = next(
            (item for item in messages if speaker_of(item) and not is_users(item) and item not in standing), None
        )
        if bots is None:
            is_gemini = "parts" in users and not any(at[-1:] == ("type",) for at, _ in walk(users))
            names = {"user": "model" if is_gemini else "assistant", "human": "ai", "customer": "bot"}
            speaker = speaker_of(users)
            key = next(key for key, value in users.items() if isinstance(value, str) and value.lower() == speaker)
            bots = users | {key: names[speaker]}
        if role != "message":
            for speaker, item in (("user", users), ("bot", bots)):
                shape = with_text(item, placeholder("text"))
                self.settings[f"history_{speaker}"] = json.dumps(shape, ensure_ascii=False)
        earlier = [] if role == "message" else [placeholder("history")]
        latest = [] if role == "history" else [with_text(users, placeholder("message"))]
        for item in latest if "id" in users else ():
            item["id"] = placeholder("uuid")
        return [*standing, *earlier, *latest]


def _checked(url: str, what: str) -> str:
    try:
        return web_address(url)
    except ValueError:
        raise ValueError(f"Its {what} is not a valid http:// or https:// address.") from None
