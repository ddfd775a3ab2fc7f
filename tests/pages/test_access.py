import re

import pytest
from django.test import Client
from ninja.testing import TestClient

from runs.api.access import Operations
from runs.api.root import api
from studio.accounts.access import allow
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


def operations():
    """Those of the API, each with the role that it is meant for."""
    for router in api._get_bound_routers():
        for path, view in router.path_operations.items():
            for method in (method for operation in view.operations for method in operation.methods):
                needed = Role.VIEWER if method == "GET" else Role.REVIEWER if path.endswith("/cancel") else Role.AUTHOR
                yield method, "/api/v1" + re.sub(r"\{[^}]+\}", "999", path), needed


def test_every_api_operation_needs_a_token_and_takes_no_cookie(admin):
    assert len(list(operations())) == sum(map(len, api.get_openapi_schema()["paths"].values())) > 0
    for method, path, _ in operations():
        for client in (Client(), admin, Client(headers={"Authorization": "Bearer turnproof_guess"})):
            response = client.generic(method, path)
            assert (response.status_code, "token" in response.json()["detail"]) == (401, True), path


@pytest.mark.parametrize("role", Role)
def test_every_api_operation_lets_in_exactly_the_roles_that_it_is_meant_for(program, role):
    client = program(role)
    for method, path, needed in operations():
        response = client.generic(method, path)
        assert response.status_code in ([403] if role < needed else [200, 404, 422]), path
        assert not response.cookies, path


def test_an_api_operation_that_names_no_role_is_closed(program):
    router = Operations()
    router.get("/forgotten", response=str)(lambda request: "open")
    router.post("/other-method", response=str)(allow(get=Role.VIEWER)(lambda request: "open"))
    client = TestClient(router, headers={"Authorization": f"Bearer {program(Role.ADMIN).token}"})
    assert (client.get("/forgotten").status_code, client.post("/other-method").status_code) == (403, 403)


def test_a_token_opens_no_page(program):
    client = program(Role.ADMIN)
    for path in (path for path in addresses() if not path.startswith("/api/")):
        assert client.get(path).status_code == Client().get(path).status_code, path


def test_every_page_has_a_strict_content_security_policy(admin):
    for response in (Client().get("/sign-in/"), admin.get("/"), admin.get("/nothing/")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_the_set_up_link_works_once_and_no_other_does(database):
    path, secret = setup_path().split("#")
    account = ACCOUNT | {"secret": secret, "chosen": "1"}
    assert (path, secret in Client().get(path).text) == ("/set-up/", False)
    for guess in ("guess", ""):
        assert Client().post(path, account | {"secret": guess}).status_code == 404
    assert Client().post(path, {"secret": secret}).status_code == 200
    assert Client().post(path, account | {"password": "short"}).status_code == 422
    assert Client().post(path, account).status_code == 302
    assert Client().post(path, account | {"email": "second@example.com"}).status_code == 404
    assert (User.objects.get().role, setup_path()) == (Role.ADMIN, None)
