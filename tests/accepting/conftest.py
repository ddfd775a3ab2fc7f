import pytest

from tests.support.changing import Changing


@pytest.fixture
def bot(serve, run):
    return Changing(serve, run)
