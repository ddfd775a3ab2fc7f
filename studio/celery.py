"""The Celery app. The database is the truth, and a message is only a wake-up with an id."""

import os

from celery import Celery, signals
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "studio.settings")

app = Celery("turnproof")
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    # Tasks return at once, so a limit would only make the worker wait between messages.
    worker_prefetch_multiplier=0,
)
# With a listener, Celery leaves logging as the settings have it.
signals.setup_logging.connect(lambda **_: None, weak=False)
if settings.BROKER_URL:
    app.conf.update(
        broker_url=settings.BROKER_URL,
        task_default_queue="turnproof",
        broker_connection_max_retries=None,
        # A page that starts a run must not hang on a broker that is down.
        broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 3, "max_retries": 0},
    )
else:
    folder = settings.HOME / "queue"
    folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="studio.broker:FolderTransport",
        broker_transport_options={
            "data_folder_in": str(folder),
            "data_folder_out": str(folder),
            "control_folder": str(folder / "control"),
            "polling_interval": 0.05,
        },
    )
