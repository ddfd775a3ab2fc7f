"""Variables and rows as the page holds them, where every cell is text, and the merging of two people's edits."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel

from studio.lib.placeholders import spelt
from studio.lib.text import normalise, unix_lines
from studio.suites.rows import ROW_ID, Row, cells_of, columns_of, identified, refuse_bad_names

# "variables" by name, and "rows" by id and then by column.
Texts = dict[str, Any]
Clash = tuple[tuple[str, ...], Any]


class GridRow(BaseModel):
    id: str | None = None
    # None where the row lacks that column.
    cells: list[str | None]


class Grid(BaseModel):
    variables: dict[str, str] = {}
    columns: list[str] = []
    rows: list[GridRow] = []

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        rows = identified(settings.get("rows", []))
        columns = columns_of(rows)
        lines = [{"id": row[ROW_ID], "cells": [spelt(row[c]) if c in row else None for c in columns]} for row in rows]
        return cls.model_validate(
            {"variables": _spelt(settings.get("variables", {})), "columns": columns, "rows": lines}
        )

    def read_rows(self) -> list[Row]:
        """Without blank rows and columns that were only just added. Raises ValueError."""
        names = [normalise(name.strip()) for name in self.columns]
        named = list(filter(None, names))
        refuse_bad_names(named)
        if twice := next((name for name in named if named.count(name) > 1), None):
            raise ValueError(f"Two columns are called “{twice}”.")
        rows = []
        for line in self.rows:
            cells = list(zip(names, line.cells, strict=False))
            if any(text and not name for name, text in cells):
                raise ValueError("A column has values but no name.")
            if (line.id and named) or any(line.cells):
                row = {name: unix_lines(text) for name, text in cells if name and text is not None}
                rows.append(row | ({ROW_ID: line.id} if line.id else {}))
        return rows

    def texts(self, earlier: Sequence[Row] = ()) -> Texts:
        rows = identified(self.read_rows(), earlier)
        return {"variables": self.variables, "rows": {row[ROW_ID]: cells_of(row) for row in rows}}


def _spelt(values: Row) -> dict[str, str]:
    return {name: spelt(value) for name, value in values.items()}


def merge(base: Any, mine: Any, theirs: Any, clashes: list[Clash], path: tuple[str, ...] = ()) -> Any:
    """Each person's changes to `base`, where None is absent. Where both changed a thing, mine stands."""
    if all(isinstance(each, dict) for each in (base, mine, theirs)):
        keys = theirs | mine if list(mine) == list(base) else mine | theirs
        merged = {key: merge(base.get(key), mine.get(key), theirs.get(key), clashes, (*path, key)) for key in keys}
        return {key: value for key, value in merged.items() if value is not None}
    if mine == base:
        return theirs
    if theirs not in (base, mine):
        clashes.append((path, theirs))
    return mine


def as_settings(texts: Texts, saved: Mapping[str, Any]) -> dict[str, Any]:
    """A value that still reads as it did keeps its type."""

    def typed(cells: Mapping[str, str], before: Row) -> Row:
        return {
            name: before[name] if name in before and spelt(before[name]) == text else text
            for name, text in cells.items()
        }

    earlier = {row[ROW_ID]: row for row in identified(saved.get("rows", []))}
    rows = [{ROW_ID: uid, **typed(cells, earlier.get(uid, {}))} for uid, cells in texts["rows"].items()]
    return {"variables": typed(texts["variables"], saved.get("variables", {})), "rows": rows or None}
