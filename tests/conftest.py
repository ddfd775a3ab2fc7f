import pytest
from hypothesis import settings

from tests.support.servers import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """Starts loopback servers, and stops them after the test."""
    started = []

    def start(handler, port=0):
        started.append(Server(handler, port))
        return started[-1]

    yield start
    for server in started:
        server.stop()
