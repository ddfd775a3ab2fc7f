from enum import StrEnum
from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponse
from ninja import File, Query, Status, UploadedFile
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from runs.api.access import Operations
from runs.api.errors import looking_up
from runs.api.paging import Page, Paging
from runs.api.shapes import Imported, NotImported, SuiteEntry, file_of, link
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.bundle import MOST_BYTES, Bundle
from studio.exchange.choices import REPLY_CHECKS, Choices, read_column
from studio.exchange.intake import import_bundle
from studio.exchange.loading import find_suite
from studio.exchange.views import download_suite
from studio.lib.spec import Name
from studio.lib.text import count, storable
from studio.lib.web import CONFLICT, INVALID, Request
from studio.suites.models import Suite

router = Operations(tags=["Suites"])
ReplyCheck = StrEnum("ReplyCheck", {key: key for key in REPLY_CHECKS})  # type: ignore[misc]


class ImportOptions(BaseModel):
    dry_run: bool = Field(False, description="Say what would happen, and save nothing.")
    overwrite: bool = Field(False, description="Change existing tests, judges and scripts.")
    suite: Name | None = Field(None, description="The name or id of the suite for the tests, made if need be.")
    encoding: Name | None = Field(None, description="Of text files, such as cp1252, if the guess is wrong.")
    column: list[Name] = Field([], description="What a spreadsheet's column holds, such as Question=user.")
    header_line: int | None = Field(None, ge=1, le=10**6, description="The line of a spreadsheet's column names.")
    sheet: Name | None = Field(None, description="Only this sheet of a workbook.")
    replies: ReplyCheck = Field(ReplyCheck(Choices.replies), description="How a transcript's replies are checked.")

    @property
    def choices(self) -> Choices:
        try:
            columns = dict(map(read_column, self.column))
        except ValueError as error:
            raise HttpError(INVALID, f"column: {error}") from None
        return Choices(columns, self.header_line, self.sheet or "", self.replies.value)


@router.get("/suites", response=Page[SuiteEntry])
@allow(get=Role.VIEWER)
def list_suites(request: Request, paging: Query[Paging]) -> dict[str, Any]:
    """By name."""
    suites = Suite.objects.select_related("bot").annotate(tests=Count("cases", filter=Q(cases__deleted_at=None)))
    entries = [
        {"id": s.uid, "name": s.name, "url": link(request, s), "bot": s.bot and s.bot.name, "tests": s.tests}
        for s in paging.cut(suites.order_by("name", "pk"))
    ]
    return paging.page(entries, Suite.objects.count())


@router.get("/suites/{suite}/export", response=None, openapi_extra=file_of("application/yaml"))
@allow(get=Role.VIEWER)
def export_suite(request: Request, suite: str) -> HttpResponse:
    """The suite file, which holds no secret. `suite` is an id, or a name without a slash."""
    with looking_up():
        found = find_suite(storable(suite))
    return download_suite(request, found.pk)


@router.post("/imports", response={200: Imported, CONFLICT: NotImported})
@allow(post=Role.AUTHOR)
def import_suites(
    request: Request, files: File[list[UploadedFile]], options: Query[ImportOptions]
) -> Status[dict[str, Any]]:
    """The files that `turnproof import` takes, all or nothing.
    It reads no environment variable, and only an admin's token adds bots and models."""
    named = ((file.name or "file", file.read(MOST_BYTES + 1)) for file in files)
    report = import_bundle(
        Bundle.of_bytes(named, options.encoding or "").read_with(options.choices),
        into=options.suite or "",
        author=request.user,
        dry_run=options.dry_run,
        approval=options.overwrite,
    )
    if report.saved or options.dry_run:
        return Status(200, report.as_data())
    cause = (
        f"Nothing was imported, since it would make {count(len(report.changes), 'change')} listed in “changed”. "
        "Give overwrite=true to allow that."
    )
    return Status(CONFLICT, {"detail": cause} | report.as_data())
