"""Limits on guessing passwords, counted by django-axes in the database, and so across web processes."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from axes import signals as listeners
from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import signals
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

MOST_FROM_ONE_ADDRESS = 50

# Left to listen, axes would store the form and headers of each wrong guess, and count it only after checking it.
signals.user_login_failed.disconnect(listeners.handle_user_login_failed)
signals.user_logged_in.disconnect(listeners.handle_user_logged_in)
signals.user_logged_out.disconnect(listeners.handle_user_logged_out)


def _parse(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text.strip())
    return getattr(address, "ipv4_mapped", None) or address


def client_address(request: HttpRequest) -> str:
    """Goes back through X-Forwarded-For only while the sender is a trusted proxy: a client can write the rest."""
    address, hops = _parse(request.META["REMOTE_ADDR"]), request.headers.get("X-Forwarded-For", "").split(",")
    with suppress(ValueError):
        while hops and any(address in network for network in settings.TRUSTED_PROXIES):
            address = _parse(hops.pop())
    # One IPv6 client has a whole /64 to itself.
    return str(ip_network((int(address), 64), strict=False)[0] if int(address) >> 64 else address)


def _account(email: str) -> str:
    """Not as typed, since people type their password in the wrong box."""
    return salted_hmac("sign-in", email.lower(), algorithm="sha256").hexdigest()


def may_guess(request: HttpRequest, email: str) -> bool:
    """Counts the guess as wrong before it is checked, so that many at once cannot pass the limit."""
    bare, credentials = HttpRequest(), {"username": _account(email)}
    bare.META["REMOTE_ADDR"] = address = client_address(request)
    recent = AccessAttempt.objects.filter(ip_address=address, attempt_time__gt=timezone.now() - settings.SIGN_IN_PAUSE)
    if recent.aggregate(all=Sum("failures_since_start", default=0))["all"] >= MOST_FROM_ONE_ADDRESS:
        return False
    if AxesProxyHandler.is_locked(bare, credentials):
        return False
    AxesProxyHandler.user_login_failed(None, credentials, bare)
    return bool(AxesProxyHandler.get_failures(bare, credentials) <= settings.AXES_FAILURE_LIMIT)


def forgive(request: HttpRequest, email: str) -> None:
    AxesProxyHandler.reset_attempts(ip_address=client_address(request), username=_account(email))
