"""Who may point a run at which address. The studio would call it from inside its own network, and show the answer."""

import re

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http.request import validate_host

from runs.planning import CannotStartError
from studio.accounts.models import User
from studio.lib.addresses import RefusedAddressError, is_refused
from studio.lib.endpoints import origin

# Nothing that another parser of addresses could read as a different host.
_PLAIN_HOST = re.compile(r"[a-z0-9_.:-]+")


def check_preview(address: str, person: User) -> None:
    """An admin could add a bot at any address anyway. Others keep to the hosts that the studio lists."""
    _, host, port = origin(address)
    host = host or ""
    if is_refused(host):
        raise CannotStartError(f"The bot's address cannot be used: {RefusedAddressError().strerror}.")
    is_listed = any(validate_host(place, settings.PREVIEW_HOSTS) for place in (host, f"{host}:{port}"))
    if not person.is_admin and not (is_listed and _PLAIN_HOST.fullmatch(host)):
        raise PermissionDenied(
            f"Only an admin's token may point a run at {host}, since it is not in the studio's TURNPROOF_PREVIEW_HOSTS."
        )
