"""Keeps a process with the wrong encryption key from doing any work, or from saving secrets that nobody can read."""

import os

from django.conf import settings

from runs.models import Installation
from studio.lib.commands import refuse
from studio.lib.fields import UnreadableSecretError, seal, unseal


def adopt_key() -> None:
    Installation.objects.filter(pk=Installation.get().pk).update(key_check=seal({"key": "fits"}))


def key_fault() -> str:
    """What is wrong with this process's key, if anything."""
    try:
        unseal(Installation.get().key_check)
    except UnreadableSecretError:
        is_given = os.environ.get("TURNPROOF_ENCRYPTION_KEY")
        place = "TURNPROOF_ENCRYPTION_KEY" if is_given else settings.HOME / "encryption.key"
        return (
            f"The encryption key is missing or has changed: {place} does not hold the one that this studio's secrets "
            "were saved with. They are untouched, so put the right key there. If it is lost, run "
            "`turnproof accept-key` and enter the secrets again."
        )
    return ""


def demand_the_studios_key() -> None:
    if not Installation.get().key_check:
        # Conditional, so that of two first processes with different keys only one goes on.
        Installation.objects.filter(key_check="").update(key_check=seal({"key": "fits"}))
    if fault := key_fault():
        refuse(fault)
