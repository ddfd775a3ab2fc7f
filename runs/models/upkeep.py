from typing import Self

from django.db import models


class Installation(models.Model):
    """One row, for what holds for the whole studio."""

    # Sealed, so that a process can tell whether its encryption key is the studio's.
    key_check = models.TextField(default="")
    # Runs that are older are pruned. None keeps them all.
    keep_days = models.PositiveIntegerField(null=True)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.filter(pk=1).first() or cls.objects.get_or_create(pk=1)[0]
