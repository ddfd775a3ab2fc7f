"""Reads a cURL command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from studio.bots.connectors.http.shell import split_words
from studio.lib.endpoints import basic_authorization, header_name, header_value, names_a_credential
from studio.lib.text import shorten, storable, unix_lines

MOST_CHARACTERS = 100_000
_SHORT = {
    "X": "request", "H": "header", "d": "data", "b": "cookie", "u": "user", "A": "user-agent", "e": "referer",
    "x": "proxy", "U": "proxy-user", "G": "get", "k": "insecure", "F": "form", "o": "output", "m": "max-time",
    "w": "write-out", "c": "cookie-jar", "D": "dump-header", "E": "cert",
}  # fmt: skip
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"}
_AS_HEADERS = {"cookie": "Cookie", "user-agent": "User-Agent", "referer": "Referer"}
_IGNORED_WITH_VALUE = {"output", "max-time", "connect-timeout", "write-out", "dump-header", "retry", "max-redirs"}
_WITH_VALUE = {"request", "header", "url", "user", "oauth2-bearer", "proxy", "proxy-user", "cacert", "cookie-jar"}
_IGNORED = re.compile(
    r"[sSLvifgN#46]|silent|show-error|location(-trusted)?|verbose|include|fail(-with-body)?|globoff|no-buffer"
    r"|compressed|http[\d.]+|basic|progress-bar|no-progress-meter|ipv[46]|path-as-is"
)
_NEEDS_CA = "Certificates are always checked. For your own authority, paste its certificate under Options."


@dataclass
class Command:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    proxy: str = ""
    proxy_user: str = ""
    keeps_cookies: bool = False
    notes: list[str] = field(default_factory=list)

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers.items() if key.lower() == name.lower()), "")

    def add_header(self, name: str, value: str) -> None:
        name = next((key for key in self.headers if key.lower() == name.lower()), header_name(name))
        values = filter(None, [self.headers.get(name), header_value(value.strip())])
        self.headers[name] = ("; " if name.lower() == "cookie" else ", ").join(values)


def read_curl(text: str) -> Command:
    """Raises ValueError, with a sentence that holds none of the command's values."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"It is longer than {MOST_CHARACTERS:,} characters, which is the limit.")
    text = storable(unix_lines(text)).strip().removeprefix("$ ")
    if not re.match(r"curl(\.exe)?\s", text, re.IGNORECASE):
        raise ValueError("It must start with curl. In a browser, choose “Copy as cURL”, for bash or cmd.")
    command, data, in_query = Command(), [], False
    for option, value in _options(iter(split_words(text)[1:])):
        if option in _DATA:
            data.append(_data(option, value))
            if option == "json" and not command.header("Content-Type"):
                command.add_header("Content-Type", "application/json")
        elif option == "get":
            in_query = True
        else:
            _apply(command, option, value)
    if not command.url:
        raise ValueError("It has no address.")
    _refuse_stand_ins(command)
    if data and in_query:
        command.url += ("&" if "?" in command.url else "?") + "&".join(data)
    elif any(data):
        command.body = "&".join(data)
    command.method = command.method or ("POST" if data and not in_query else "GET")
    if command.method not in ("POST", "GET", "PUT", "PATCH"):
        raise ValueError("Its method must be POST, GET, PUT or PATCH. Copy the request that carries the message.")
    return command


def _refuse_stand_ins(command: Command) -> None:
    """Postman writes these in place of values. Saved as a secret, one would never be seen again."""
    if "{{" in command.url.split("/")[2]:
        raise ValueError("Its host is a Postman variable. Put the value in its place.")
    for name, value in command.headers.items():
        if "•••" in value or (names_a_credential(name) and "{{" in value):
            raise ValueError(f"Its {name} header has dots or a variable where the real value belongs. Put that there.")


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if not word.startswith("-"):
            yield "url", word
            continue
        letters = [word[2:]] if word.startswith("--") else list(word[1:])
        while letters:
            given = letters.pop(0)
            option = _SHORT.get(given, given)
            if option in {*_DATA, *_AS_HEADERS, *_WITH_VALUE, *_IGNORED_WITH_VALUE}:
                value = "".join(letters) or next(words, None)
                if value is None:
                    raise ValueError(f"The option --{option} has no value.")
                yield option, value
                break
            if option in ("form", "form-string"):
                raise ValueError("Multipart forms cannot be sent. The body must be JSON, a plain form or text.")
            if option in ("get", "insecure"):
                yield option, ""
            elif not _IGNORED.fullmatch(option):
                name = shorten(option.partition("=")[0], 30)
                raise ValueError(f"The option {'--' if len(name) > 1 else '-'}{name} is not supported. Take it out.")


def _data(option: str, value: str) -> str:
    if option != "data-raw" and re.match(r"[\w-]*@" if option == "data-urlencode" else "@", value):
        raise ValueError("It takes its body from a file, which is not read. Put the body in the command.")
    if option != "data-urlencode":
        return value
    name, equals, text = value.partition("=")
    return f"{name}={quote(text, safe='')}".removeprefix("=") if equals else quote(value, safe="")


def _with_scheme(url: str) -> str:
    return url if "://" in url else f"http://{url}"


def _apply(command: Command, option: str, value: str) -> None:
    match option:
        case "url" if command.url:
            raise ValueError("It has more than one address, or a value with spaces and no quotation marks.")
        case "url":
            # To cURL, brackets and braces are patterns unless they are escaped, as Chrome does.
            url = re.sub(r"\\([][{}])", r"\1", value)
            command.url = _with_scheme(url).partition("#")[0].replace(" ", "%20")
        case "request":
            command.method = value.upper()
        case "header" if ":" in value.lstrip(":") and not value.startswith(":"):
            name, _, text = value.partition(":")
            command.add_header(name.strip(), text)
        case "cookie" if "=" not in value:
            command.keeps_cookies = True
        case "cookie-jar":
            command.keeps_cookies = True
        case "cookie" | "user-agent" | "referer":
            command.add_header(_AS_HEADERS[option], value)
        case "user":
            command.add_header("Authorization", basic_authorization(value if ":" in value else f"{value}:"))
        case "oauth2-bearer":
            command.add_header("Authorization", f"Bearer {value}")
        case "proxy":
            command.proxy = _with_scheme(value)
        case "proxy-user":
            command.proxy_user = value
        case "insecure" | "cacert":
            command.notes.append(_NEEDS_CA)
