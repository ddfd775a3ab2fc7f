from typing import Any

from django.db import models
from django.dispatch import receiver

from studio.accounts.models import Deed
from studio.lib.fields import JsonText
from studio.suites.models import Case
from studio.suites.watching import about_to_change, made


class CaseChange(Deed):
    """What one transaction did to a test.

    It holds the state before. The state after is the next change's, or the test itself. So a test that is only ever
    imported is not stored twice, and one from before there was a history needs nothing done to it.
    """

    case = models.ForeignKey(Case, models.CASCADE, related_name="changes")
    # As `case_data` gives it. None if this change made the test.
    before = JsonText(null=True)
    # The kind, name and primary key of each agent in `before`, since it may be renamed.
    agents = JsonText(default=list)
    note = models.CharField(max_length=200, default="")


@receiver([about_to_change, made])
def _note(signal: Any, cases: set[int], **_: Any) -> None:
    from studio.history.keeping import note_changes  # it needs this module, and most commands edit no test

    note_changes(cases, are_new=signal is made)
