from ipaddress import ip_network

import pytest
from axes.models import AccessAttempt
from django.test import Client
from django.utils import timezone

from studio.accounts.models import User
from studio.accounts.throttling import MOST_FROM_ONE_ADDRESS, client_address
from tests.people.conftest import at_once, is_signed_in, link_in, try_password, use

TOO_MANY = "Too many wrong passwords"


def guess(person, times, **environ):
    return [try_password(person, "wrong", **environ) for _ in range(times)]


def test_five_wrong_passwords_pause_that_address_alone_and_only_for_a_while(author, settings):
    assert TOO_MANY not in guess(author.user, 5, REMOTE_ADDR="192.0.2.1")[-1].text
    paused_at = AccessAttempt.objects.get().attempt_time
    shouting = User(email=author.user.email.upper())
    assert TOO_MANY in try_password(shouting, REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR="192.0.2.9").text
    assert try_password(author.user, REMOTE_ADDR="192.0.2.2").status_code == 302
    assert AccessAttempt.objects.get().attempt_time == paused_at
    AccessAttempt.objects.update(attempt_time=timezone.now() - settings.SIGN_IN_PAUSE)
    assert try_password(author.user, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_the_right_password_starts_the_count_again(author):
    for _ in range(2):
        guess(author.user, 4)
        assert try_password(author.user).status_code == 302


def test_guesses_made_at_once_do_not_pass_the_limit(author):
    answers = at_once(*[lambda: try_password(author.user, "wrong")] * 10)
    assert sum(TOO_MANY not in answer.text for answer in answers) <= 5


def test_one_address_cannot_try_account_after_account(author):
    for number in range(MOST_FROM_ONE_ADDRESS):
        guess(User(email=f"{number}@example.com"), 1)
    assert TOO_MANY in try_password(author.user).text


def test_a_link_signs_in_someone_who_is_paused(admin, author):
    guess(author.user, 5)
    use(link_in(admin.post(f"/team/{author.user.pk}/reset-password/").text), client := Client())
    assert is_signed_in(client)


def test_an_open_session_cannot_be_used_to_guess_the_password(author):
    answers = [author.post("/password/", {"old_password": "wrong"}) for _ in range(6)]
    assert [TOO_MANY in answer.text for answer in answers[-2:]] == [False, True]


def test_nothing_that_was_typed_is_kept(database):
    try_password(User(email="typed-in-the-wrong-box"), "typed-in-the-right-box")
    assert "typed" not in str(AccessAttempt.objects.values().get())


@pytest.mark.parametrize(
    ("sender", "forwarded", "client"),
    [
        ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
        ("10.0.0.1", "198.51.100.7", "198.51.100.7"),
        ("::ffff:10.0.0.1", "203.0.113.5, 198.51.100.7, 10.0.0.2", "198.51.100.7"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.7, nonsense", "10.0.0.1"),
        ("10.0.0.1", "2001:db8::1:2:3:4", "2001:db8::"),
        ("::1", "198.51.100.7", "::1"),
    ],
)
def test_only_a_trusted_proxy_is_believed_about_its_client(rf, settings, sender, forwarded, client):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    assert client_address(rf.get("/", REMOTE_ADDR=sender, HTTP_X_FORWARDED_FOR=forwarded)) == client
