"""Every write to a part of a test is announced from here, so that no way of editing can miss the test's history."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, ClassVar, Self, TypeVar

from django.db import models, transaction
from django.dispatch import Signal

from studio.lib.fields import KeptManager, Restorable

# Both carry `cases`, a set of primary keys, and are sent inside the transaction that writes.
about_to_change = Signal()
made = Signal()

M = TypeVar("M", bound="PartOfCase")


def announce(cases: Iterable[int]) -> None:
    """In a transaction that will write to many tests one by one, this lets their states be kept in one go."""
    about_to_change.send(None, cases=set(cases))


@contextmanager
def _changing(cases: Iterable[int]) -> Iterator[None]:
    with transaction.atomic(savepoint=False):
        announce(cases)
        yield


class WatchedQuerySet(models.QuerySet[M]):
    def _cases(self) -> Iterator[int]:
        yield from self.order_by().values_list("__".join(self.model.path_to_case), flat=True)

    def update(self, **values: Any) -> int:
        with _changing(self._cases() if self.model.is_content(values) else ()):
            return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        with _changing(self._cases() if self.model.is_content(()) else ()):
            return super().delete()

    def bulk_create(self, objs: Iterable[M], *args: Any, **kwargs: Any) -> list[M]:
        rows = list(objs)
        with _writing(rows):
            return super().bulk_create(rows, *args, **kwargs)


@contextmanager
def _writing(rows: list[Any]) -> Iterator[None]:
    new_cases = [row for row in rows if row.case_key is None]
    with _changing(row.case_key for row in rows if row.case_key):
        yield
        if new_cases:
            made.send(None, cases={row.pk for row in new_cases})


class _Parts(models.Manager[M]):
    _queryset_class = WatchedQuerySet


class _KeptParts(_Parts[M], KeptManager[M]):
    pass


class PartOfCase(models.Model):
    # The attributes that lead from a row to its test's primary key.
    path_to_case: ClassVar[tuple[str, ...]]

    objects: ClassVar[models.Manager[Self]] = _Parts()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        fields = kwargs.get("update_fields")
        with _writing([self] if fields is None or self.is_content(fields) else []):
            super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with _writing([self] if self.is_content(()) else []):
            return super().delete(*args, **kwargs)

    @classmethod
    def is_content(cls, fields: Collection[str]) -> bool:
        """Whether writing these fields of a row, or with none deleting it, can change what a test holds."""
        return True

    @property
    def case_key(self) -> Any:
        return reduce(getattr, self.path_to_case, self)


class RestorablePart(PartOfCase, Restorable):
    objects: ClassVar[KeptManager[Self]] = _KeptParts()
    everything: ClassVar[models.Manager[Self]] = _Parts()

    class Meta:
        abstract = True
