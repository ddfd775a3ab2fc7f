"""A run as a file. Each kind is a `turnproof run` option and a download."""

from typing import NamedTuple

from django.utils.module_loading import import_string

from runs.models import Run


class Report(NamedTuple):
    label: str
    suffix: str
    media_type: str
    # A function from a run to bytes. It is named, so that a command imports only the reports that it writes.
    writer: str

    def write(self, run: Run) -> bytes:
        content: bytes = import_string(f"{__name__}.{self.writer}")(run)
        return content


_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
REPORTS = {
    "html": Report("HTML page", "html", "text/html; charset=utf-8", "page.as_html"),
    "xlsx": Report("Excel workbook", "xlsx", _WORKBOOK, "workbook.as_xlsx"),
    "csv": Report("CSV table", "csv", "text/csv; charset=utf-8", "comma_separated.as_csv"),
    "markdown": Report("Markdown summary", "md", "text/markdown; charset=utf-8", "summary.as_markdown"),
    "json": Report("JSON", "json", "application/json", "data.as_json"),
    "junit": Report("JUnit", "xml", "application/xml", "junit.as_junit"),
}
