import re

from django.contrib.sessions.models import Session
from django.test import Client

from studio.accounts.models import Role, Token, User
from tests.api.conftest import start
from tests.people.conftest import link_in, use


def test_a_token_is_shown_once_and_stored_nowhere(sign_in):
    person = sign_in(Role.VIEWER)
    secret = re.search(r"turnproof_\w{48}", person.htmx("/tokens/", {"name": "Nightly"}).text)[0]
    assert "Never" in person.get("/tokens/").text
    assert Client().get("/api/v1/suites", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    page = person.get("/tokens/").text
    assert "Nightly" in page
    assert "Never" not in page
    stored = [*Token.objects.values(), *(session.get_decoded() for session in Session.objects.all())]
    assert secret[10:30] not in page + str(stored)


def test_a_token_needs_a_name(admin):
    assert admin.htmx("/tokens/", {"name": " "}).status_code == 422
    assert not Token.objects.exists()


def test_a_token_has_its_owners_role_of_the_moment(author, saved):
    assert start(author).status_code == 201
    User.objects.update(role=Role.VIEWER)
    assert start(author).json() == {"detail": "This needs the Author role, and yours is Viewer."}
    User.objects.update(is_active=False)
    refused = author.get("/api/v1/runs")
    assert (refused.status_code, refused.json()["detail"]) == (401, "The token's owner has been deactivated.")


def test_only_its_owner_and_admins_see_and_revoke_a_token(program, sign_in, admin):
    first, second, stranger, owner = program(Role.VIEWER), program(Role.VIEWER), sign_in(Role.AUTHOR), Client()
    owner.force_login(first.user)
    revoke_first, revoke_second = (f"/tokens/{each.user.tokens.get().pk}/revoke/" for each in (first, second))
    assert [each.get("/tokens/").text.count("/revoke/") for each in (stranger, owner, admin)] == [0, 1, 2]
    assert stranger.post(revoke_first).status_code == 404
    assert first.get("/api/v1/runs").status_code == 200
    owner.post(revoke_first)
    admin.post(revoke_second)
    for each in (first, second):
        assert "may have been revoked" in each.get("/api/v1/runs").json()["detail"]


def test_a_password_reset_revokes_the_persons_tokens_and_says_so(program, admin):
    taken, other, person = program(Role.AUTHOR), program(Role.AUTHOR), Client()
    link = link_in(admin.post(f"/team/{taken.user.pk}/reset-password/").text)
    assert "revokes your API tokens" in person.post("/welcome/", {"secret": link.partition("#")[2]}).text
    assert taken.get("/api/v1/runs").status_code == 200
    use(link, person)
    assert [each.get("/api/v1/runs").status_code for each in (taken, other)] == [401, 200]
    assert "revoked your 1 API token" in person.get("/tokens/").text
