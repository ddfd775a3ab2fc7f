import re
from datetime import timedelta
from ipaddress import ip_network

import pytest
from aiohttp import web
from django.urls import reverse
from django.utils import timezone

from runs.models import Delivery, Destination
from runs.notifications import delivering
from studio.accounts.models import AuditEntry
from studio.lib import addresses
from tests.people.conftest import at_once
from tests.schedules.conftest import SECRET_PATH, tick
from tests.schedules.test_news import headlines
from tests.support.pages import words

HOSTILE = "<!channel> <@U1> @here `x` & <http://x.test|y>"


def time_passes():
    Delivery.objects.update(next_at=timezone.now())
    tick()


def send_test(admin):
    admin.post(reverse("test-destination", args=[Destination.objects.get().pk]))
    tick()
    return words(admin.get(reverse("destinations")))


@pytest.fixture
def team(admin, inbox):
    admin.post(reverse("new-destination") + "?kind=email", {"name": "Team", "to": "a@example.com; b@example.com"})
    return inbox


def test_a_test_is_sent_and_shown(admin, webhook):
    assert "Alerts ✓ Sent" in send_test(admin)
    [received] = webhook.received
    assert (received.path, "this is a test" in received.json["text"]) == (SECRET_PATH, True)


def test_a_failed_delivery_is_shown_and_retried_after_longer_and_longer_waits(webhook, make, come_round, author):
    schedule, webhook.statuses, waits = make(), [500, 404, 302], []
    come_round(A="no")
    tick()
    assert len(webhook.received) == 1
    assert re.search("Not delivered yet .* The webhook answered 500", words(author.get(schedule.get_absolute_url())))
    assert "A notification was not delivered" in author.get(reverse("schedules")).text
    for _ in range(3):
        waits.append(round((Delivery.objects.get().next_at - timezone.now()) / timedelta(seconds=30)))
        time_passes()
    time_passes()
    assert (waits, len(webhook.received)) == ([1, 2, 4], 4)
    assert "Sent on attempt 4" in words(author.get(schedule.get_absolute_url()))
    assert "not delivered" not in author.get(reverse("schedules")).text


def test_retry_after_is_kept_to_within_a_bound(webhook, make, come_round):
    webhook.handler = lambda _: web.Response(status=429, headers={"Retry-After": "1e30"})
    make()
    come_round(A="no")
    assert timedelta(minutes=25) < Delivery.objects.get().next_at - timezone.now() <= timedelta(minutes=30)


def test_it_is_given_up_in_the_end_and_an_admin_can_try_again(webhook, make, come_round, admin):
    make()
    webhook.statuses = [500] * delivering.MOST_ATTEMPTS
    come_round(A="no")
    for _ in range(delivering.MOST_ATTEMPTS + 2):
        time_passes()
    assert "Not delivered after 16 attempts" in words(admin.get(reverse("destinations")))
    assert "A notification was not delivered" in admin.get(reverse("schedules")).text
    admin.post(reverse("retry-delivery", args=[Delivery.objects.get().pk]))
    tick()
    assert (Delivery.objects.get().status, len(webhook.received)) == ("sent", 17)


def test_a_recovery_does_not_overtake_the_failure_before_it(webhook, make, come_round):
    make()
    webhook.statuses = [500]
    come_round(A="no")
    come_round()
    time_passes()
    tick()
    assert headlines(webhook) == ["is failing", "is failing", "has recovered"]


def test_a_recovery_that_was_given_up_on_is_not_sent_after_the_next_failure(webhook, make, come_round, admin):
    make()
    come_round(A="no")
    webhook.statuses = [500]
    come_round()
    Delivery.objects.exclude(error="").update(status=Delivery.FAILED)
    come_round(A="no")
    retry = reverse("retry-delivery", args=[Delivery.objects.get(status=Delivery.FAILED).pk])
    assert retry not in admin.get(reverse("destinations")).text
    admin.post(retry)
    tick()
    assert headlines(webhook) == ["is failing", "has recovered", "is failing"]


def test_four_workers_at_once_send_it_once(admin, webhook):
    admin.post(reverse("test-destination", args=[Destination.objects.get().pk]))
    seen = Delivery.objects.get()
    at_once(*[lambda: delivering.deliver(seen)] * 4)
    assert len(webhook.received) == 1


def test_one_whose_worker_died_is_sent_when_its_claim_runs_out(admin, webhook, monkeypatch):
    def die(*_):
        raise SystemExit

    admin.post(reverse("test-destination", args=[Destination.objects.get().pk]))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setitem(delivering.SENDERS, "webhook", die)
        delivering.deliver(Delivery.objects.get())
    tick()
    assert not webhook.received
    time_passes()
    assert len(webhook.received) == 1


def test_the_address_is_nowhere_to_be_read_even_if_the_server_echoes_it(admin, webhook, caplog):
    webhook.statuses = [403]
    assert "The webhook answered 403: no [secret] [secret]" in send_test(admin)
    webhook.stop()
    assert "The webhook could not be reached at [secret]" in send_test(admin)
    edit = reverse("destination", args=[Destination.objects.get().pk])
    pages = [admin.get(edit), admin.post(edit, {"url": webhook.url + SECRET_PATH}), admin.get(reverse("destinations"))]
    stored = [list(model.objects.values()) for model in (Destination, Delivery, AuditEntry)]
    assert not re.search(r"xoxSecret|127\.0\.0\.1", f"{[page.text for page in pages]}{stored}{caplog.text}")


def test_renaming_keeps_the_address_and_a_password_in_it_is_used(admin, webhook):
    edit = reverse("destination", args=[Destination.objects.get().pk])
    admin.post(edit, {"name": "Alerts", "url": webhook.url.replace("//", "//me:pw@")})
    admin.post(edit, {"name": "Other"})
    assert "Other ✓ Sent" in send_test(admin)
    assert webhook.received[0].headers["Authorization"] == "Basic bWU6cHc="


def test_a_webhook_goes_through_the_address_guard(admin, webhook, monkeypatch):
    monkeypatch.setattr(addresses, "REFUSED_NETWORKS", [ip_network("127.0.0.1")])
    assert "which Turnproof never calls" in send_test(admin)
    assert not webhook.received


def test_an_address_that_cannot_be_decrypted_is_a_shown_failure(admin, webhook, settings):
    settings.ENCRYPTION_KEY = "another"
    assert "Not delivered after 1 attempt Saved secrets cannot be read" in send_test(admin)


def test_names_and_replies_stay_text_in_slack(webhook, make, come_round, saved):
    saved.cases.filter(name="A").update(name=f"{HOSTILE} *has recovered*")
    make(name=HOSTILE)
    come_round(A=HOSTILE)
    text = webhook.received[0].json["text"]
    assert text.count("&lt;!channel&gt;") >= 2
    assert re.findall("<.{5}", text) == ["<http:"]
    assert "@here" not in text
    assert not re.search("channel|recovered", re.sub("`[^`\n]*`", "", text))


def test_each_address_gets_a_mail_whose_headers_no_name_can_change(team, make, come_round):
    make(name="Grüße =?utf-8?q?fine?=\r\nBcc: c@example.com")
    come_round(A="no")
    assert sorted(mail["To"] for mail in team) == ["a@example.com", "b@example.com"]
    mail = team[0]
    assert mail["Bcc"] is None
    assert (
        mail["Subject"].strip().replace("\u2060", "")
        == "[Turnproof] Grüße =?utf-8?q?fine?= Bcc: c@example.com is failing"
    )
    assert (mail.get_content_type(), "http://testserver/runs/" in mail.get_content()) == ("text/plain", True)


def test_one_refused_address_is_shown_and_retried_alone(team, make, come_round, admin):
    team.refused = {"b@example.com"}
    make()
    come_round(A="no")
    assert "The mail server answered 450: Mailbox busy" in words(admin.get(reverse("destinations")))
    team.refused = set()
    time_passes()
    assert [mail["To"] for mail in team] == ["a@example.com", "b@example.com"]


def test_without_a_mail_server_the_failure_names_the_setting(team, admin, settings):
    settings.CAN_SEND_MAIL = False
    assert "There is no mail server. Set TURNPROOF_EMAIL_URL" in send_test(admin)


@pytest.mark.parametrize(
    ("kind", "entries", "fault"),
    [
        ("webhook", {"url": "hooks/abc"}, "starts with https://"),
        ("webhook", {"url": "http://[oops/abc"}, "starts with https://"),
        ("email", {"to": "a@example.com, nobody"}, "“nobody” is not an email address."),
        ("email", {"to": ", ;"}, "between 1 and 50"),
    ],
)
def test_a_bad_destination_is_refused(admin, kind, entries, fault):
    answer = admin.post(reverse("new-destination") + f"?kind={kind}", {"name": "X"} | entries)
    assert (answer.status_code, fault in answer.text) == (422, True)
