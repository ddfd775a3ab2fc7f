"""What bots and model providers have in common: an address, limits, and credentials kept apart from both."""

import base64
import re
import ssl
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from pydantic import AfterValidator, Field

from studio.lib.http import Route
from studio.lib.spec import AS_TEXT, AS_VALUE, Concurrency, Name, Seconds, Spec, Text

# Credentials by where they go: "header:Authorization", "query:token", "value:NAME" (placed by hand) or "api_key".
Secrets = dict[str, str]
PROXY_SECRET = "proxy:proxy password"

_CREDENTIAL_NAME = re.compile(
    r"auth(?!or(?!i[sz]))|token(?!s|iz)|secret|passw|pwd|cookie|credential|signature|jwt|key$|^(sig|code|pass)$"
)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class MissingSecretError(Exception):
    pass


def names_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name.lower()))


def web_address(url: str) -> str:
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


def _certificates(pem: str) -> str:
    if "PRIVATE KEY" in pem:
        raise ValueError("This holds a private key. Give only the certificate.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, TypeError, ValueError):
        raise ValueError("It must be a certificate in PEM form, from -----BEGIN CERTIFICATE----- on.") from None
    return pem


Url = Annotated[str, AS_TEXT, AfterValidator(web_address)]
HeaderName = Annotated[str, AS_TEXT, AfterValidator(header_name)]
HeaderValue = Annotated[str, AS_TEXT, AfterValidator(header_value)]


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def basic_authorization(user_and_password: str) -> str:
    return "Basic " + base64.b64encode(user_and_password.encode()).decode()


def split_credentials(url: str) -> tuple[str, Secrets]:
    """The URL without its user name, password and token-like parameters, and those as secrets."""
    parts = urlsplit(url)
    secrets: Secrets = {}
    user_info, _, host = parts.netloc.rpartition("@")
    if user_info:
        pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        secrets["header:Authorization"] = basic_authorization(pair)
    public = []
    for parameter in parts.query.split("&"):
        [(name, value)] = parse_qsl(parameter) or [("", "")]
        if names_a_credential(name) and "{{" not in parameter:
            secrets[f"query:{name}"] = value
        else:
            public.append(parameter)
    return (urlunsplit(parts._replace(netloc=host, query="&".join(public))) if secrets else url), secrets


def _placed(secrets: Secrets, place: str) -> dict[str, str]:
    return {key.partition(":")[2]: value for key, value in secrets.items() if key.startswith(f"{place}:")}


def secret_headers(secrets: Secrets) -> dict[str, str]:
    return _placed(secrets, "header")


def merge_headers(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, str]:
    if not second:
        return dict(first)
    replaced = {name.lower() for name in second}
    return {name: value for name, value in first.items() if name.lower() not in replaced} | dict(second)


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
    requests_per_minute: Annotated[int | None, Field(ge=1, le=1_000_000, strict=True), AS_VALUE] = None
    proxy: Url | None = None
    # The variable that holds the proxy's "user:password".
    proxy_auth_env: Name | None = None
    ca: Annotated[Text, AfterValidator(_certificates)] | None = None

    def as_data(self) -> dict[str, Any]:
        return {"name": self.name, "kind": self.key} | super().as_data()

    @property
    def address(self) -> str:
        return getattr(self, "url", None) or ""

    @property
    def destinations(self) -> list[Any]:
        """Where its secrets go. They are cleared when this changes."""
        return [origin(url) for url in (self.address, self.proxy) if url]

    def route(self, secrets: Secrets) -> Route:
        return Route(self.proxy, secrets.get(PROXY_SECRET), self.ca)

    def without_secrets(self) -> tuple[Self, Secrets]:
        url, secrets = split_credentials(self.address)
        public = {"url": url} if secrets else {}
        proxy, for_proxy = split_credentials(self.proxy or "")
        if authorization := for_proxy.get("header:Authorization"):
            public["proxy"], secrets[PROXY_SECRET] = proxy, authorization
        return (self.model_copy(update=public) if public else self), secrets

    @property
    def names_secrets(self) -> bool:
        try:
            self.named_secrets({})
        except MissingSecretError:
            return True
        return False

    def named_secrets(self, environment: Mapping[str, str]) -> Secrets:
        """The secrets that a suite file names. Only a file run on the command line may call this."""
        secrets = self.secrets_from(environment)
        if self.proxy_auth_env:
            pair = read_variable(environment, self.proxy_auth_env, f"The proxy of {self.name}")
            secrets[PROXY_SECRET] = basic_authorization(pair)
        return secrets

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        """Those of them that are this kind's own."""
        return {}
