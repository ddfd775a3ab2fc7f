import pytest

from benchmarks.services import Postgres


@pytest.fixture
def postgres():
    server = Postgres()
    yield server
    server.remove()
