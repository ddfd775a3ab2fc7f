import threading

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from benchmarks.studio import free_port
from studio.accounts.models import Link, Role, User
from tests.people.conftest import at_once, edit, is_signed_in, link_in, trail, try_password, use
from tests.support.browser import PASSWORD


def invite(admin, **environ):
    return admin.post("/team/invite/", {"email": "New@Example.com", "role": Role.REVIEWER}, **environ)


def forget(email, **environ):
    answer = Client().post("/forgot-password/", {"email": email}, **environ)
    for thread in threading.enumerate():
        if thread.name == "mail":
            thread.join()
    return answer


def test_an_invitation_makes_one_account_with_its_own_address_and_role(admin):
    link, newcomer = link_in(invite(admin).text), Client()
    assert "new@example.com" in use(link, chosen="").text
    assert use(link, password="short").status_code == 422
    use(link, newcomer, role=Role.ADMIN, email="other@example.com")
    assert is_signed_in(newcomer)
    assert User.objects.get(email="new@example.com").role == Role.REVIEWER
    assert use(link).status_code == 404
    assert "already has this address" in invite(admin).text


def test_a_link_used_twice_at_once_works_once(admin):
    link = link_in(invite(admin).text)
    assert sorted(answer.status_code for answer in at_once(lambda: use(link), lambda: use(link))) == [302, 404]


ENDINGS = {
    "expired": lambda admin, other: Link.objects.update(expires_at=timezone.now()),
    "revoked": lambda admin, other: other.post(f"/team/links/{Link.objects.get().pk}/revoke/"),
    "replaced": lambda admin, other: invite(other),
    "its maker demoted": lambda admin, other: edit(other, admin.user, role=Role.AUTHOR),
    "its maker deactivated": lambda admin, other: edit(other, admin.user, is_active=""),
    "its maker deleted": lambda admin, other: other.post(f"/team/{admin.user.pk}/delete/"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_invitation_ends(admin, sign_in, ending):
    link = link_in(invite(admin).text)
    ENDINGS[ending](admin, sign_in(Role.ADMIN))
    assert "This link does not work" in use(link).text
    assert not User.objects.filter(name="Newcomer").exists()


def test_an_invitation_goes_by_mail(admin, inbox, settings):
    settings.PUBLIC_URL = "https://studio.example.com"
    assert "on its way" in invite(admin).text
    [mail] = inbox
    link = link_in(mail.get_content())
    assert (mail["To"], link.partition("#")[0]) == ("new@example.com", "https://studio.example.com/welcome/")
    assert use(link).status_code == 302


def test_when_the_mail_server_is_down_the_admin_is_told_and_the_link_is_stored_nowhere(admin, inbox, settings, caplog):
    settings.EMAIL_PORT = free_port()
    page = invite(admin).text
    assert "could not be sent (Connection refused)" in page
    sessions = [session.get_decoded() for session in Session.objects.all()]
    assert link_in(page).partition("#")[2] not in str([caplog.text, trail(), list(Link.objects.values()), sessions])
    assert use(link_in(page)).status_code == 302


def test_a_reset_by_mail_ignores_the_host_header_and_ends_other_sessions(author, inbox):
    forget(author.user.email.upper(), HTTP_HOST="localhost:6666", SERVER_PORT="8123")
    link = link_in(inbox[0].get_content())
    assert link.startswith("http://127.0.0.1:8123/welcome/#")
    assert is_signed_in(author)
    use(link)
    assert not is_signed_in(author)
    assert [try_password(author.user, word).status_code for word in (PASSWORD, "a new long password")] == [200, 302]


def test_asking_for_a_reset_tells_nothing_floods_nobody_and_leaves_an_admins_link(admin, author, inbox):
    given = link_in(admin.post(f"/team/{author.user.pk}/reset-password/").text)
    addresses = [author.user.email, author.user.email, "nobody@example.com"]
    assert len({forget(address).text.replace(address, "") for address in addresses}) == 1
    assert len(inbox) == 2
    assert use(given).status_code == 302
    assert use(link_in(inbox[1].get_content())).status_code == 404


def test_without_mail_the_page_says_whom_to_ask(author):
    assert "Ask an admin" in forget(author.user.email).text
    assert not Link.objects.exists()


def test_changing_ones_password_needs_the_old_one_and_ends_other_sessions_and_links(admin, author):
    elsewhere, link = Client(), link_in(admin.post(f"/team/{author.user.pk}/reset-password/").text)
    elsewhere.force_login(author.user)
    new = {"new_password1": "another long one", "new_password2": "another long one"}
    assert author.post("/password/", new | {"old_password": "wrong"}).status_code == 422
    author.post("/password/", new | {"old_password": PASSWORD})
    assert (is_signed_in(author), is_signed_in(elsewhere), use(link).status_code) == (True, False, 404)


def test_the_command_lets_an_admin_back_in(command, admin, author):
    client = Client()
    use(link_in(command("reset-password", admin.user.email).output), client)
    assert client.get("/team/").status_code == 200
    edit(client, author.user, is_active="")
    refused = command("reset-password", author.user.email)
    assert (refused.code, admin.user.email in refused.output) == (2, True)
    for email in (author.user.email, "new@example.com"):
        use(link_in(command("reset-password", email, "--admin").output), client := Client())
        assert client.get("/team/").status_code == 200
