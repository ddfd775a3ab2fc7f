import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from studio.lib.processes import leave_with_serve

os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
application = get_wsgi_application()
leave_with_serve()

# Loaded now, so that the first page and the first run do not wait for them.
get_resolver().check()
import studio.celery  # noqa: E402, F401
