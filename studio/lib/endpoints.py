"""What bots and model providers have in common: an address, limits, and credentials kept apart from both."""

import base64
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from pydantic import AfterValidator

from studio.lib.spec import AS_TEXT, Concurrency, Name, Seconds, Spec

# Credentials by where they go: "header:Authorization", "query:token" or "api_key".
Secrets = dict[str, str]

_CREDENTIAL_NAME = re.compile(r"auth|token|secret|passw|pwd|cookie|credential|signature|jwt|key$|^(sig|code|pass)$")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class MissingSecretError(Exception):
    pass


def names_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name.lower()))


def _web_address(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\s\x00-\x1f]", url):
        raise ValueError("It must be an address that starts with http:// or https://, without spaces.")
    try:
        origin(url)
        parts.hostname.encode("idna")
    except ValueError:
        raise ValueError("Its host name or port is not valid.") from None
    return url


def header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError(f"“{name}” is not a header name. Use letters, digits and dashes.")
    return name


def header_value(value: str) -> str:
    if not value.isprintable():
        raise ValueError("A header's value must be one line, without control characters.")
    return value


Url = Annotated[str, AS_TEXT, AfterValidator(_web_address)]
HeaderName = Annotated[str, AS_TEXT, AfterValidator(header_name)]
HeaderValue = Annotated[str, AS_TEXT, AfterValidator(header_value)]


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def split_credentials(url: str) -> tuple[str, Secrets]:
    """The URL without its user name, password and token-like parameters, and those as secrets."""
    parts = urlsplit(url)
    secrets: Secrets = {}
    user_info, _, host = parts.netloc.rpartition("@")
    if user_info:
        pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        secrets["header:Authorization"] = "Basic " + base64.b64encode(pair.encode()).decode()
    public = []
    for parameter in parts.query.split("&"):
        [(name, value)] = parse_qsl(parameter) or [("", "")]
        if names_a_credential(name):
            secrets[f"query:{name}"] = value
        else:
            public.append(parameter)
    return (urlunsplit(parts._replace(netloc=host, query="&".join(public))) if secrets else url), secrets


def _placed(secrets: Secrets, place: str) -> dict[str, str]:
    return {key.partition(":")[2]: value for key, value in secrets.items() if key.startswith(f"{place}:")}


def secret_headers(secrets: Secrets) -> dict[str, str]:
    return _placed(secrets, "header")


def secret_query(secrets: Secrets) -> dict[str, str]:
    return _placed(secrets, "query")


def with_secret_query(url: str, secrets: Secrets) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(query="&".join(filter(None, [parts.query, urlencode(secret_query(secrets))]))))


def read_variable(environment: Mapping[str, str], variable: str, owner: str) -> str:
    value = environment.get(variable, "").strip()
    if not value:
        raise MissingSecretError(f"{owner} needs the environment variable {variable}, which is not set.")
    if not value.isprintable():
        raise MissingSecretError(f"The environment variable {variable} must hold one line.")
    return value


class Endpoint(Spec):
    """A subclass with an address declares `url`."""

    key: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]

    name: Name
    kind: Name
    concurrency: Concurrency = 4
    timeout: Seconds = 30

    def as_data(self) -> dict[str, Any]:
        return {"name": self.name, "kind": self.key} | super().as_data()

    @property
    def address(self) -> str:
        return getattr(self, "url", None) or ""

    @property
    def destinations(self) -> list[Any]:
        """Where its secrets go. They are cleared when this changes."""
        return [origin(self.address)] if self.address else []

    def without_secrets(self) -> tuple[Self, Secrets]:
        url, secrets = split_credentials(self.address)
        return (self.model_copy(update={"url": url}) if secrets else self), secrets

    @property
    def names_secrets(self) -> bool:
        try:
            self.secrets_from({})
        except MissingSecretError:
            return True
        return False

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        """The secrets that a suite file names. Only a file run on the command line may call this."""
        return {}
