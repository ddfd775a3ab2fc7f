import pytest
from django.db import OperationalError, transaction

from runs.work.database import once_in_database
from studio.lib.loop import wait_for
from studio.suites.models import Suite


def lose_the_connection():
    raise OperationalError("The connection was lost.")


@pytest.mark.parametrize(("is_committed", "tries"), [(True, 1), (False, 2)])
def test_work_is_done_again_after_an_outage_only_if_it_did_not_go_through(database, is_committed, tries):
    made = []

    def work():
        made.append(Suite.objects.create(name=f"Try {len(made)}").name)
        if len(made) == 1:
            transaction.on_commit(lose_the_connection) if is_committed else lose_the_connection()
        return made[-1]

    answer = wait_for(once_in_database(work))
    assert (len(made), list(Suite.objects.values_list("name", flat=True))) == (tries, [answer])
