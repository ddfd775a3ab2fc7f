"""A test's variables and data rows: what they may hold, and what tells one row from another."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, JsonValue

from studio.lib.conversation import fingerprint
from studio.lib.placeholders import is_name, spelt
from studio.lib.spec import AS_VALUE, ID_PATTERN, FieldError, Unquoted
from studio.lib.text import is_storable, normalise, shorten

MOST_ROWS = 10_000
MOST_COLUMNS = 100
# The key of a row's id. A suite file spells it `id`, unless that is the name of a column.
ROW_ID = "_id"

Row = dict[str, Any]


def _as_typed(values: Any) -> Any:
    """1.50 would reach a message as 1.5, so it is kept as text, which still matches that number."""
    if not isinstance(values, dict):
        return values
    return {
        name: value.typed if isinstance(value, Unquoted) and value.typed != spelt(value.value) else value
        for name, value in values.items()
    }


def refuse_bad_names(names: Sequence[str]) -> None:
    if len(names) > MOST_COLUMNS:
        raise ValueError(f"There are {len(names):,} names, and the limit is {MOST_COLUMNS}.")
    for name in names:
        if name == ROW_ID or not is_storable(name) or not is_name(name):
            raise ValueError(
                f"“{shorten(name, 60)}” cannot be a name. Start with a letter; use letters, digits, _, - and spaces."
            )


def _in_nfc(values: Row) -> Row:
    return {normalise(name): value for name, value in values.items()}


def _check_variables(variables: Row) -> Row:
    refuse_bad_names(list(variables))
    return variables


def _refuse_by_number(rows: Any) -> Any:
    if rows == []:
        raise ValueError("It cannot be empty, since the test would never run. Give it a row, or leave it out.")
    if isinstance(rows, list) and len(rows) > MOST_ROWS:
        raise ValueError(f"There are {len(rows):,} rows, and the limit for one test is {MOST_ROWS:,}.")
    return rows


def check_rows(rows: list[Row]) -> list[Row]:
    refuse_bad_names(columns_of(rows))
    seen = set()
    for index, row in enumerate(rows):
        if ROW_ID in row:
            uid = row[ROW_ID] = spelt(row[ROW_ID])
            if not re.fullmatch(ID_PATTERN, uid):
                raise FieldError((index,), "Its id must be up to 64 letters, digits, dots, dashes and underscores.")
            if uid in seen:
                raise FieldError((index,), f"The id “{uid}” is used twice.")
            seen.add(uid)
    return rows


_Cells = Annotated[dict[str, JsonValue], AS_VALUE, BeforeValidator(_as_typed), AfterValidator(_in_nfc)]
CaseVariables = Annotated[_Cells, AfterValidator(_check_variables)]
Rows = Annotated[list[_Cells], BeforeValidator(_refuse_by_number), AfterValidator(check_rows)]


def columns_of(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row if name != ROW_ID))


def cells_of(row: Mapping[str, Any]) -> Row:
    return {name: value for name, value in row.items() if name != ROW_ID}


def with_key(rows: Sequence[Row], old: str, new: str) -> list[Row]:
    return [{new if name == old else name: value for name, value in row.items()} for row in rows]


def _digest(row: Row) -> str:
    return fingerprint(sorted(cells_of(row).items()))


def identified(rows: Sequence[Row], earlier: Sequence[Row] = ()) -> list[Row]:
    """Each row with an id. One that has none takes that of an equal earlier row, or else of the one in its place.

    Failing both, its id comes from its values, so that a file's rows keep theirs when they are reordered.
    """
    ids: list[str | None] = [row.get(ROW_ID) for row in rows]
    if all(ids):
        return list(rows)
    taken = set(ids)
    free: defaultdict[str, list[str]] = defaultdict(list)
    for row in reversed(earlier):
        if row.get(ROW_ID) not in taken:
            free[_digest(row)].append(row[ROW_ID])
    digests = [_digest(row) for row in rows]
    ids = [uid or (free[digest].pop() if free[digest] else None) for uid, digest in zip(ids, digests, strict=True)]
    taken.update(ids)
    reserved = taken | {row.get(ROW_ID) for row in earlier}
    twins: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    for index, digest in enumerate(digests):
        if ids[index] is None:
            in_place = earlier[index].get(ROW_ID) if index < len(earlier) else None
            made = (f"{digest[:12]}-{n}" if n else digest[:12] for n in twins[digest])
            ids[index] = in_place if in_place not in taken else next(uid for uid in made if uid not in reserved)
    return [{ROW_ID: uid, **cells_of(row)} for uid, row in zip(ids, rows, strict=True)]
