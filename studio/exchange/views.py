from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.bundle import MOST_BYTES
from studio.exchange.importing import import_files
from studio.exchange.loading import export_suite
from studio.exchange.source import FileError
from studio.exchange.suite_file import SuiteFile
from studio.lib.fields import UnreadableSecretError, seal, unseal
from studio.lib.text import count
from studio.lib.web import INVALID, Request, tell, word
from studio.suites.models import Suite


@allow(get=Role.VIEWER)
def download_suite(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    disposition = content_disposition_header(True, f"{slugify(suite.name, allow_unicode=True) or 'suite'}.yaml") or ""
    headers = {"Content-Disposition": disposition}
    return HttpResponse(export_suite(suite), content_type="application/yaml; charset=utf-8", headers=headers)


def _posted_file(request: Request) -> SuiteFile:
    if upload := request.FILES.get("file"):
        return SuiteFile.from_bytes(upload.name or "file", upload.read(MOST_BYTES + 1))
    try:
        name, text = unseal(word(request, "previewed"))["file"]
    except (KeyError, UnreadableSecretError):
        raise FileError("Choose a file.") from None
    return SuiteFile(name, text)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def import_suite(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "exchange/import.html")
    approval = word(request, "approval")
    try:
        file = _posted_file(request)
        report = import_files([file], author=request.user, dry_run=not approval, approval=approval)
    except FileError as error:
        return render(request, "exchange/import.html", {"faults": str(error).split("\n")}, status=INVALID)
    if report.saved:
        tell(request, f"Imported {count(report.tests, 'test')}.")
        return redirect(report.suites[0])
    # Sealed, since an address in the file may hold a credential.
    previewed = seal({"file": [file.name, file.text]})
    context = {"report": report, "name": file.name, "previewed": previewed, "moved_on": bool(approval)}
    return render(request, "exchange/import.html", context)
