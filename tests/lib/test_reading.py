import sqlite3
from contextlib import closing

import pytest
from django.db import connection, transaction

from studio.lib.transactions import reading
from studio.suites.models import Suite


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has one lock for all writers.")
def test_a_reading_sees_one_moment_and_lets_others_write(transactional_db):
    Suite.objects.create(name="Before")
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0, isolation_level=None)) as other:
        with reading():
            assert Suite.objects.get().name == "Before"
            other.execute("UPDATE suites_suite SET name = 'After'")
            assert Suite.objects.get().name == "Before"
        with transaction.atomic(), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("UPDATE suites_suite SET name = 'Later'")
