"""Model fields and the base for things that can be deleted and brought back."""

import base64
import hashlib
import json
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic_core import from_json, to_json

from studio.lib.encoded import Encoded

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

    _AnyField = models.Field[Any, Any]
else:
    _AnyField = models.Field

M = TypeVar("M", bound=models.Model)


class JsonText(_AnyField):
    """JSON kept as text. PostgreSQL's jsonb would reorder keys and respell numbers, and both are evidence."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else from_json(value)

    def get_prep_value(self, value: Any) -> str | None:
        if value is None:
            return None
        return str(value) if type(value) is Encoded else to_json(value).decode()


class UnreadableSecretError(Exception):
    pass


@cache
def _cipher(key: str) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def seal(secrets: dict[str, Any]) -> str:
    return _cipher(settings.ENCRYPTION_KEY).encrypt(json.dumps(secrets).encode()).decode() if secrets else ""


def unseal(sealed: str) -> dict[str, Any]:
    if not sealed:
        return {}
    from cryptography.fernet import InvalidToken

    try:
        secrets: dict[str, Any] = json.loads(_cipher(settings.ENCRYPTION_KEY).decrypt(sealed))
    except InvalidToken:
        raise UnreadableSecretError(
            "Saved secrets cannot be read, because the encryption key is not the one that they were saved with. "
            "Put back encryption.key in the data folder, or enter the secrets again."
        ) from None
    return secrets


class KeptManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(deleted_at=None)


class Restorable(models.Model):
    """`objects` and reverse relations leave out what is deleted; `everything` does not."""

    deleted_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[KeptManager[Self]] = KeptManager()
    everything: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    def discard(self) -> None:
        self.deleted_at = timezone.now()
        self.save(update_fields=["deleted_at"])

    def restore(self) -> None:
        self.deleted_at = None
        self.save(update_fields=["deleted_at"])


class SavedEndpoint(models.Model):
    """A bot or a provider. `settings` is its entry in a suite file, and holds no secret."""

    name = models.CharField(max_length=200, unique=True)
    settings = JsonText()
    sealed_secrets = models.TextField(default="")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def secrets(self) -> dict[str, str]:
        return unseal(self.sealed_secrets)

    def store(self, data: dict[str, Any], secrets: dict[str, str]) -> None:
        if self.pk and {**self.settings, "name": ""} != {**data, "name": ""}:
            self.changed_at = timezone.now()
        self.name, self.settings, self.sealed_secrets = data["name"], data, seal(secrets)
        self.save()
