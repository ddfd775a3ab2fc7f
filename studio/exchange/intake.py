"""From named files to an import, for the browser, the command line and the API alike."""

from studio.accounts.models import User
from studio.exchange.bundle import Bundle
from studio.exchange.importers import read_bundle, sort_bundle
from studio.exchange.importing import import_files
from studio.exchange.report import ImportReport, Progress, unwatched
from studio.exchange.source import Loss


def import_bundle(
    bundle: Bundle,
    *,
    into: str = "",
    author: User | None = None,
    dry_run: bool = False,
    approval: str | bool = False,
    progress: Progress = unwatched,
) -> ImportReport:
    """`into` is the id or name of the suite for all the tests, which is made if need be. Raises FileError."""
    progress("Reading", 0, 0)
    sources = read_bundle(bundle)
    report = import_files(sources, into=into, author=author, dry_run=dry_run, approval=approval, progress=progress)
    names = dict.fromkeys(file.name for file in sort_bundle(bundle).get(None, Bundle([])).files)
    report.skipped += [Loss(name, None, "It is in no format that can be imported.")._asdict() for name in names]
    report.notes[:0] = [
        f"{note} If that looks wrong, choose its encoding (--encoding)."
        for file in bundle.files
        if file.name not in names and (note := file.encoding_note)
    ]
    return report
