import pytest

from studio.accounts.models import Role
from tests.support.suites import case, suite, turn


def mixed(bot, **more):
    """One test passes, one fails and one checks nothing."""
    return suite(
        bot,
        case("Passes", turn("Hi", {"contains": "Hi"}), tags=["smoke"]),
        case("Fails", turn("Grüße", {"contains": "Bye"}), tags=["slow", "smoke"]),
        case("Errs", turn("Hi"), tags=["slow"]),
        **more,
    )


def start(client, key=None, **order):
    headers = {"Idempotency-Key": key} if key else {}
    return client.post("/api/v1/runs", {"suite": "Suite"} | order, "application/json", headers=headers)


@pytest.fixture
def saved(load, bot):
    return load(mixed(bot))


@pytest.fixture
def author(program):
    return program(Role.AUTHOR)


@pytest.fixture
def studio(home):
    """A data folder for real processes, whose commands have an admin's token."""
    home.environment["TURNPROOF_TOKEN"] = home.admin_token()
    return home
