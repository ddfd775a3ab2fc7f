"""One-time links, which let someone choose a password: an invitation, or a reset."""

import logging
import secrets
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from studio.accounts.models import Link
from studio.accounts.tokens import digest_of

logger = logging.getLogger(__name__)

INVITATION_LASTS = timedelta(days=7)
RESET_LASTS = timedelta(days=1)


def studio_address(port: int | str) -> str:
    """Never from the Host header, with which a stranger could have someone's link point elsewhere."""
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


@transaction.atomic
def issue_link(link: Link, address: str) -> str:
    """Saves the link in the place of earlier ones, and returns its URL, which cannot be had again."""
    earlier = Link.objects.filter(email=link.email)
    # Anyone can ask for a mail, and that must not undo the link that an admin gave.
    (earlier.filter(is_asked_for=True) if link.is_asked_for else earlier).delete()
    secret = secrets.token_urlsafe(32)
    link.digest = digest_of(secret)
    link.expires_at = timezone.now() + (RESET_LASTS if link.person else INVITATION_LASTS)
    link.save()
    # Browsers send a fragment to nobody, so it is in no Referer and in no proxy's log.
    return f"{address}{reverse('welcome')}#{secret}"


def working_links(secret: str) -> QuerySet[Link]:
    return Link.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())


def mail_link(link: Link, url: str) -> str:
    """Returns why it could not be sent, or "" if it was."""
    subject = "Choose a new password for Turnproof" if link.person else "You are invited to Turnproof"
    try:
        send_mail(subject, render_to_string("accounts/link_mail.txt", {"link": link, "url": url}), None, [link.email])
    except (OSError, ValueError) as error:
        # Not the server's own words, which may quote the mail.
        cause = getattr(error, "strerror", None) or type(error).__name__
        logger.warning("The mail to %s could not be sent (%s).", link.email, cause)
        return cause
    return ""
