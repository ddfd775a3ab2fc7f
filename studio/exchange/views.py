from collections import defaultdict
from typing import Any

from django.core.cache import cache
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from studio.accounts.access import ANYONE, allow
from studio.accounts.models import Role
from studio.exchange.bundle import MOST_BYTES
from studio.exchange.choices import REPLY_CHECKS
from studio.exchange.importers import IMPORTERS
from studio.exchange.importers.spreadsheets import template
from studio.exchange.importers.transcripts import Transcripts
from studio.exchange.intake import import_bundle
from studio.exchange.loading import export_suite
from studio.exchange.report import ImportReport
from studio.exchange.schema import schema_text
from studio.exchange.source import FileError
from studio.exchange.uploads import Upload
from studio.lib.archives import MOST_ENTRIES, MOST_UNPACKED_BYTES
from studio.lib.conversation import fingerprint
from studio.lib.decoding import ENCODINGS
from studio.lib.text import count
from studio.lib.web import INVALID, Request, go, tell, word
from studio.suites.models import Suite

# In the place of a suite's id, which cannot start so.
_NEW_SUITE = "+"
_TEMPLATES = {
    "csv": (template.as_csv, "text/csv; charset=utf-8"),
    "xlsx": (template.as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def _attachment(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(content, content_type=content_type, headers=headers)


@allow(get=Role.VIEWER)
def download_suite(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    name = f"{slugify(suite.name, allow_unicode=True) or 'suite'}.yaml"
    return _attachment(export_suite(suite), name, "application/yaml; charset=utf-8")


@allow(get=Role.VIEWER)
def download_template(request: Request, kind: str) -> HttpResponse:
    if kind not in _TEMPLATES:
        raise Http404
    write, content_type = _TEMPLATES[kind]
    return _attachment(write(), f"tests.{kind}", content_type)


# An editor fetches it without signing in, and it is the same in every studio.
@allow(get=ANYONE)
def schema(request: Request) -> HttpResponse:
    return HttpResponse(schema_text(), content_type="application/schema+json")


def _progress_key(request: Request) -> str:
    return f"import-{request.user.pk}-{fingerprint(word(request, 'watch'))}"


@allow(get=Role.AUTHOR)
def import_progress(request: Request) -> HttpResponse:
    """From this process's memory, since the import's own transaction hides what it writes."""
    return JsonResponse(cache.get(_progress_key(request), {}))


def _into(request: Request) -> str:
    into = word(request, "into")
    if into == _NEW_SUITE and not word(request, "name"):
        raise FileError("Give the new suite a name.")
    if into not in ("", _NEW_SUITE) and not Suite.objects.filter(uid=into).exists():
        raise FileError("That suite has been deleted. Choose another.")
    return word(request, "name") if into == _NEW_SUITE else into


def _shown(report: ImportReport) -> dict[str, Any]:
    losses = defaultdict(list)
    for entry in report.skipped:
        losses[entry["reason"]].append(entry)
    changes = sorted(report.changes, key=lambda change: not change.removes)
    others = [entry for entry in report.added if entry["what"] != "test"]
    return {"report": report, "losses": list(losses.items()), "changes": changes, "others": others}


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def import_suite(request: Request) -> HttpResponse:
    context: dict[str, Any] = {"suites": Suite.objects.all(), "into": word(request, "into"), "new_suite": _NEW_SUITE}
    context["target"] = Suite.objects.filter(uid=context["into"]).first()
    if request.method != "POST":
        limits = {"most_bytes": MOST_BYTES, "most_in_all": MOST_UNPACKED_BYTES, "most_files": MOST_ENTRIES}
        return render(request, "exchange/import.html", context | limits | {"importers": IMPORTERS})

    def progress(stage: str, done: int, total: int) -> None:
        cache.set(_progress_key(request), {"stage": stage, "done": done, "total": total}, 60)

    is_confirmed = bool(word(request, "confirm"))
    try:
        progress("Reading", 0, 0)
        upload = Upload(request)
        context |= {"encodings": ENCODINGS, "encoding": word(request, "encoding"), "choices": upload.choices}
        context |= {"columns": upload.columns, "books": upload.books, "digest": upload.digest}
        context["sheets"] = list({name: 0 for book in upload.books for name in book.sheet_names})
        context["reply_checks"] = REPLY_CHECKS if Transcripts.label in upload.formats else {}
        report = import_bundle(
            upload.bundle,
            into=_into(request),
            author=request.user,
            dry_run=not is_confirmed or word(request, "previewed") != context["digest"],
            approval=word(request, "approval"),
            progress=progress,
        )
    except FileError as error:
        return render(request, "exchange/preview.html", context | {"faults": str(error).split("\n")}, status=INVALID)
    finally:
        cache.delete(_progress_key(request))
    if report.saved:
        tell(request, f"Imported {count(report.tests, 'test')}.")
        return go(request, report.suites[0] if len(report.suites) == 1 else "suites")
    return render(request, "exchange/preview.html", context | _shown(report) | {"moved_on": is_confirmed})
