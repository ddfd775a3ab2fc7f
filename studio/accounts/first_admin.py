from django.urls import reverse
from django.utils.crypto import salted_hmac

from studio.accounts.models import User


def setup_token() -> str | None:
    """The secret in the link that makes the first admin. There is none once anybody exists."""
    return None if User.objects.exists() else salted_hmac("first-admin", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    token = setup_token()
    return f"{reverse('set-up')}#{token}" if token else None
