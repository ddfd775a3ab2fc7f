"""Starts a run once, however often the request for it comes."""

from django.db import IntegrityError
from django.utils.crypto import salted_hmac
from ninja.errors import HttpError

from runs.api.errors import looking_up
from runs.api.previews import check_preview
from runs.api.shapes import RunOrder
from runs.choosing import Wishes, bot_for, gather, tagged
from runs.engine.plan import Options
from runs.models import Run
from runs.starting import hand_over
from studio.accounts.models import User
from studio.exchange.loading import find_suite
from studio.lib.conversation import fingerprint
from studio.lib.transactions import reading
from studio.lib.web import CONFLICT


def _hash(*parts: object) -> str:
    """Keyed, since a bot's address may hold a password."""
    return salted_hmac("run-request", fingerprint(parts), algorithm="sha256").hexdigest()


def _earlier(request_key: str | None, digest: str) -> Run | None:
    earlier = Run.objects.filter(request_key=request_key).first() if request_key else None
    if earlier and earlier.request_digest != digest:
        raise HttpError(CONFLICT, f"This Idempotency-Key started run {earlier.pk}, with another request.")
    return earlier


def start_once(order: RunOrder, person: User, key: str | None) -> tuple[Run, bool]:
    """The run, and whether it is new."""
    request_key, digest = _hash(person.pk, key) if key else None, _hash(order.model_dump())
    if earlier := _earlier(request_key, digest):
        return earlier, False
    with reading():
        with looking_up():
            suite = find_suite(order.suite)
            bot = bot_for(suite, order.bot)
        wishes = Wishes(Options(**order.options.model_dump()), order.bot_url, order.labels)
        run, plan, tests = gather(suite, *tagged(suite, order.tags), bot, wishes)
    if plan.bot and order.bot_url is not None:
        check_preview(plan.bot.address, person)
    run.request_key, run.request_digest = request_key, digest
    try:
        hand_over(run, plan, tests, person)
    except IntegrityError:
        # A repeat that arrived at the same time took the key first.
        if earlier := _earlier(request_key, digest):
            return earlier, False
        raise
    # One with nothing to play has ended already.
    run.refresh_from_db()
    return run, True
