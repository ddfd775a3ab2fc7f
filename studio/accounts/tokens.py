"""API tokens. Only a hash is kept, and a plain one will do, since a token is random and too long to guess."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from studio.accounts.audit import Topic, record
from studio.accounts.models import Token, User

# Lets secret scanners recognise one.
PREFIX = "turnproof_"
# A program that polls should not write each time.
_USE_IS_NOTED_EVERY = timedelta(minutes=1)


class RefusedTokenError(Exception):
    pass


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(owner: User, name: str) -> str:
    secret = PREFIX + secrets.token_hex(24)
    Token.objects.create(owner=owner, name=name, digest=digest_of(secret), ending=secret[-4:])
    record(Topic.PEOPLE, "made the API token “{}”", name, by=owner)
    return secret


def revoke(token: Token) -> None:
    token.delete()
    record(Topic.PEOPLE, "revoked the API token “{}” of {}", token.name, token.owner)


def owner_of(secret: str) -> User:
    """As they are now, so a token follows its owner's role. Raises RefusedTokenError."""
    token = Token.objects.select_related("owner").filter(digest=digest_of(secret)).first()
    if token is None:
        raise RefusedTokenError("This studio does not know the token. It may have been revoked.")
    if not token.owner.is_active:
        raise RefusedTokenError("The token's owner has been deactivated.")
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > _USE_IS_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.owner
