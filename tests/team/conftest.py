import pytest

from runs.work.worker import Worker
from studio.lib.loop import wait_for


class Workers(list):
    def __call__(self, number):
        for _ in range(number):
            self.append(Worker())
            wait_for(self[-1].start())
        return list(self)

    def stop(self, worker):
        self.remove(worker)
        wait_for(worker.stop())


@pytest.fixture
def workers(database):
    """Starts that many real workers, without Celery."""
    started = Workers()
    yield started
    for worker in list(started):
        started.stop(worker)
