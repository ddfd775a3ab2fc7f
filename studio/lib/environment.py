"""Reads the environment's variables. One that cannot work stops the program, with its name and what it must be."""

import os
import re
import sys
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

T = TypeVar("T")
_IN_URL = ", with any special character of its password percent-encoded"


def _read(name: str, parse: Callable[[str], T | None], wanted: str, default: T) -> T:
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        found = parse(text)
    except (ValueError, ImproperlyConfigured):
        found = None
    # The value is not repeated, since it may hold a password.
    return sys.exit(f"{name} must be {wanted}.") if found is None else found


def _is_url(text: str, schemes: str) -> bool:
    """Raises ValueError for a port that is no number, as when a password has a bare slash."""
    parts = urlsplit(text)
    return bool(re.fullmatch(schemes, parts.scheme)) and parts.port != 0


def public_url() -> str:
    def parse(text: str) -> str | None:
        is_bare = re.fullmatch(r"https?://[^/?#@\s]+/*", text) and _is_url(text, "https?") and urlsplit(text).hostname
        return text.rstrip("/").lower() if is_bare else None

    return _read("TURNPROOF_URL", parse, "an address with no path, such as https://tests.example.com", "")


def database() -> dict[str, Any]:
    def parse(text: str) -> dict[str, Any] | None:
        found = Env.db_url_config(text) if re.match(r"(postgres(ql)?|sqlite)://", text) else {}
        return found if found.get("NAME") not in (None, "", ":memory:") else None

    return _read("DATABASE_URL", parse, f"like postgres://user:password@host/database{_IN_URL}", {})


def broker_url() -> str:
    wanted = f"like redis://:password@host/0{_IN_URL}"
    return _read(
        "CELERY_BROKER_URL", lambda text: text if _is_url(text, r"rediss?|redis\+socket") else None, wanted, ""
    )


def mail_server() -> dict[str, Any]:
    return _read("TURNPROOF_EMAIL_URL", Env.email_url_config, f"like smtp+tls://user:password@host:587{_IN_URL}", {})


def trusted_proxies() -> list[IPv4Network | IPv6Network]:
    def parse(text: str) -> list[IPv4Network | IPv6Network]:
        return [ip_network(proxy, strict=False) for proxy in text.replace(",", " ").split()]

    return _read("TURNPROOF_TRUSTED_PROXIES", parse, "addresses or networks, such as 127.0.0.1,10.0.0.0/8", [])


def worker_capacity() -> int:
    return _read("TURNPROOF_WORKER_CAPACITY", lambda text: max(int(text), 0) or None, "a whole number above 0", 500)


def logs_json() -> bool:
    return _read("TURNPROOF_LOG_FORMAT", {"json": True, "text": False}.get, "json or text", False)
