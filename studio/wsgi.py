import gc
import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from studio.lib.processes import leave_with_serve

os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
if (_database := settings.DATABASES["default"])["ENGINE"].endswith("sqlite3"):
    # Pages that look through thousands of rows take a third less time.
    _database["OPTIONS"]["init_command"] += "; PRAGMA mmap_size=2000000000"
_django = get_wsgi_application()
leave_with_serve()


def application(environment: dict[str, Any], respond: Any) -> Any:
    if settings.BEHIND_TLS:
        # Unless the proxy says otherwise. One that says nothing would be redirected for ever.
        environment["wsgi.url_scheme"] = "https"
    return _django(environment, respond)


# Loaded now, so that the first page and the first run do not wait for them.
get_resolver().check()
import studio.celery  # noqa: E402, F401

# A page makes many objects and few cycles. Each full collection would look through all that was loaded above.
gc.freeze()
gc.set_threshold(50_000, 20, 20)
