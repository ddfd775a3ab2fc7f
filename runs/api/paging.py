from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field

T = TypeVar("T")
M = TypeVar("M", bound=Model)


class Page(BaseModel, Generic[T]):
    items: list[T]
    count: int = Field(description="How many there are on all pages together.")
    next_offset: int | None = Field(description="The `offset` of the next page, or null on the last.")


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=10**9)

    def cut(self, rows: QuerySet[M]) -> QuerySet[M]:
        return rows[self.offset : self.offset + self.limit]

    def page(self, items: list[Any], count: int) -> dict[str, Any]:
        end = self.offset + self.limit
        return {"items": items, "count": count, "next_offset": end if end < count else None}
