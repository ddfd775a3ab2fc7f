"""Static files are sent compressed, from a folder that is named after their content, so browsers keep them for good.

One name for them all lets scripts import each other by relative path, with no build step.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware  # type: ignore[import-untyped]


@cache
def prefix() -> str:
    digest = hashlib.sha256()
    files = {name: storage.path(name) for finder in finders.get_finders() for name, storage in finder.list(None)}
    for name, path in sorted(files.items()):
        digest.update(name.encode() + Path(path).read_bytes())
    return f"{settings.STATIC_URL}{digest.hexdigest()[:12]}/"


class Storage(StaticFilesStorage):
    def __init__(self) -> None:
        super().__init__(base_url=prefix())


class AssetsMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    def add_files_from_finders(self) -> None:
        self.static_prefix = prefix()
        super().add_files_from_finders()

    def immutable_file_test(self, path: str, url: str) -> bool:
        return True

    def serve(self, static_file: Any, request: HttpRequest) -> HttpResponse:
        response: HttpResponse = super().serve(static_file, request)
        if request.method == "GET" and response.status_code == 200 and response["Content-Type"].startswith("text/"):
            GZipMiddleware(self.get_response).process_response(request, response)
        return response
