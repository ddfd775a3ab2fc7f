import pytest
from django.test import Client

from studio.accounts.first_admin import setup_path
from studio.accounts.models import Role, User
from tests.support.roles import ANYONE, addresses, role_for

ACCOUNT = {"name": "Test admin", "email": "Admin@Example.com", "password": "correct horse battery"}


def is_refusal(response):
    return response.status_code in (401, 403) or response.headers.get("Location", "").startswith("/sign-in/?next=")


@pytest.mark.parametrize("role", [ANYONE, *Role])
def test_every_route_lets_in_exactly_the_roles_that_it_is_meant_for(sign_in, role):
    client, wrong = sign_in(Role(role)) if role else Client(), []
    # The API takes tokens, and is walked with them.
    for path in (path for path in addresses() if not path.startswith("/api/")):
        answers = {method: client.generic(method, path) for method in ("GET", "POST", "PUT", "DELETE")}
        answers = {method: answer for method, answer in answers.items() if answer.status_code != 405}
        assert answers, path
        for method, answer in answers.items():
            needed = role_for(method, path, takes_post="POST" in answers)
            if is_refusal(answer) != (role < needed):
                wrong.append(f"{method} {path} answered {answer.status_code}, and is meant for {needed!r}")
        if role and path == "/sign-out/":
            client.force_login(client.user)
    assert not wrong, "Correct the view's @allow, or the rules in tests/support/roles.py:\n" + "\n".join(wrong)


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
