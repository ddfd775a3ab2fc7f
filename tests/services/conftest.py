import pytest

from tests.support.services import Postgres


@pytest.fixture
def postgres():
    server = Postgres()
    yield server
    server.remove()
