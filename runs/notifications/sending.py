"""One attempt to hand a notice to a webhook or a mail server."""

import json
import re
import smtplib
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from runs.models import Delivery, Destination
from runs.notifications.notices import Notice
from studio.lib.conversation import fingerprint
from studio.lib.fields import UnreadableSecretError, unseal
from studio.lib.http import Http, HttpError, Response, retry_after
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from studio.lib.text import shorten

WEBHOOK_SECONDS = 20


class NotSentError(Exception):
    """Its message is masked already."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        # In seconds, if the other side asked for one.
        self.wait = wait or 0.0


def _masker(url: str) -> Masker:
    """Any part of the address may be the part that is secret, and a server may echo just that."""
    parts = urlsplit(url)
    pieces = [piece for piece in re.split(r"[/?&=#]", f"{parts.path}?{parts.query}") if len(piece) >= 6]
    places = [parts.netloc.rpartition("@")[2], parts.hostname, parts.username, parts.password, parts.query]
    secrets = [*filter(None, [url, parts.path.strip("/"), *places, *pieces])]
    return Masker([*secrets, *map(unquote, secrets)])


async def _post(url: str, body: bytes) -> Response:
    http = Http()
    try:
        headers = {"Content-Type": "application/json"}
        return await http.fetch("POST", url, headers=headers, body=body, timeout=WEBHOOK_SECONDS)
    finally:
        await http.close()


def _by_webhook(delivery: Delivery, notice: Notice) -> None:
    try:
        url = unseal(delivery.destination.sealed_secrets)["url"]
    except UnreadableSecretError as error:
        raise NotSentError(str(error)) from None
    masker = _masker(url)
    body = {"text": notice.slack_text, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    try:
        answer = wait_for(_post(url, json.dumps(body).encode()))
    except HttpError as error:
        # It took the notice, and only its answer broke off.
        if error.partial and 200 <= error.partial.status < 300:
            return
        raise NotSentError(f"The webhook {masker.text(str(error))}") from None
    except Exception as error:
        masker.log(error)
        raise NotSentError("Turnproof broke while sending it. The worker's log says why.") from None
    if not 200 <= answer.status < 300:
        said = shorten(masker.text(answer.text), 200)
        raise NotSentError(f"The webhook answered {answer.status}{said and ': '}{said}", retry_after(answer.headers))


def _smtp_cause(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        said = error.smtp_error
        return f"answered {error.smtp_code}: {said if isinstance(said, str) else said.decode(errors='replace')}"
    return f"could not be used: {getattr(error, 'strerror', None) or error}"


def _by_email(delivery: Delivery, notice: Notice) -> None:
    if not settings.CAN_SEND_MAIL:
        raise NotSentError("There is no mail server. Set TURNPROOF_EMAIL_URL where the worker runs.")
    # The same on each attempt, so that a mailbox can drop a second copy.
    identity = f"<{fingerprint([delivery.pk, delivery.created_at.isoformat()])}@turnproof.invalid>"
    headers = {"Message-ID": identity, "Auto-Submitted": "auto-generated"}
    message = EmailMessage(notice.mail_subject, notice.mail_body, to=[delivery.recipient], headers=headers)
    server = get_connection()
    try:
        server.open()
        server.send_messages([message])
    except Exception as error:
        cause = Masker(filter(None, [settings.EMAIL_HOST_PASSWORD])).text(_smtp_cause(error))
        raise NotSentError(f"The mail server {shorten(cause, 200)}") from None
    finally:
        # A mail that was taken counts as sent, however the goodbye goes.
        server.fail_silently = True
        server.close()


SENDERS: dict[str, Callable[[Delivery, Notice], None]] = {
    Destination.Kind.WEBHOOK: _by_webhook,
    Destination.Kind.EMAIL: _by_email,
}
