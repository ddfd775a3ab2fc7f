"""A run as a file. Each kind is a `turnproof run` option and a download."""

from collections.abc import Callable
from typing import NamedTuple

from runs.models import Run
from runs.reports.data import as_json
from runs.reports.junit import as_junit


class Report(NamedTuple):
    label: str
    suffix: str
    media_type: str
    write: Callable[[Run], bytes]


REPORTS = {
    "json": Report("JSON", "json", "application/json", as_json),
    "junit": Report("JUnit", "xml", "application/xml", as_junit),
}
