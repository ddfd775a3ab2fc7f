import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from studio.accounts.first_admin import setup_path
from studio.accounts.models import Role, User

PUBLIC = {"sign-in", "sign-out", "set-up"}
# All that a viewer may post to.
OWN_ACCOUNT = {"password", "tokens", "revoke-token", "sign-out", "sign-in", "set-up"}
ACCOUNT = {"name": "Test admin", "email": "Admin@Example.com", "password": "correct horse battery"}


def routes(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, f"{prefix}{entry.pattern}")
        else:
            url = re.sub(r"<[^>]+>", lambda found: "999" if "int:" in found[0] else "judge", f"{prefix}{entry.pattern}")
            yield entry.name, url, entry.callback.access


def test_every_route_needs_sign_in(database):
    for name, url, _ in routes():
        for response in (Client().get(url), Client().post(url)):
            is_closed = response.status_code == 405 or response.headers.get("Location", "").startswith("/sign-in/")
            assert is_closed or name in PUBLIC, url


@pytest.mark.parametrize("role", Role)
def test_every_route_refuses_the_roles_below_its_own(sign_in, role):
    client = sign_in(role)
    for name, url, access in routes():
        for send, needed in ((client.get, access.get), (client.post, access.post)):
            if name != "sign-out":
                status = send(url).status_code
                assert status == 405 if needed is None else (status == 403) == (role < needed), url


def test_viewers_only_read_and_only_admins_manage_the_studio():
    for name, url, access in routes():
        if access.post is not None and name not in OWN_ACCOUNT:
            assert access.post >= Role.REVIEWER, url
            assert access.post >= Role.AUTHOR or not url.startswith(("/suites", "/tests", "/turns", "/conditions")), url
            assert access.post == Role.ADMIN or not url.startswith(("/team", "/bots", "/models")), url


def test_every_page_has_a_strict_content_security_policy(admin):
    for response in (Client().get("/sign-in/"), admin.get("/"), admin.get("/nothing/")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_the_set_up_link_works_once_and_no_other_does(database):
    link = setup_path()
    assert Client().post("/set-up/guess/", ACCOUNT).status_code == 404
    assert Client().post(link, ACCOUNT | {"password": "short"}).status_code == 422
    assert Client().post(link, ACCOUNT).status_code == 302
    assert Client().post(link, ACCOUNT | {"email": "second@example.com"}).status_code == 404
    assert (User.objects.get().role, setup_path()) == (Role.ADMIN, None)


def test_an_admin_adds_a_person_who_can_sign_in_until_deactivated(admin):
    admin.post("/team/new/", ACCOUNT | {"role": Role.REVIEWER})
    person, client = User.objects.get(role=Role.REVIEWER), Client()
    client.post("/sign-in/", {"username": "ADMIN@example.com", "password": ACCOUNT["password"]})
    assert client.get("/").status_code == 200
    admin.post(f"/team/{person.pk}/", ACCOUNT | {"role": Role.REVIEWER, "password": ""})
    assert client.get("/").status_code == 302


def test_the_only_admin_stays_one(admin):
    response = admin.post(f"/team/{admin.user.pk}/", ACCOUNT | {"role": Role.VIEWER, "is_active": "on"})
    assert "only admin" in response.text
    assert User.objects.get().role == Role.ADMIN
