import logging.config
import re
import sys
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from studio.lib import environment
from studio.lib.home import data_folder, key_in

env = environ.Env()
BASE_DIR = Path(__file__).resolve().parent.parent
try:
    HOME = data_folder()
    SECRET_KEY = env.str("TURNPROOF_SECRET_KEY", "") or key_in(HOME / "secret.key")
    ENCRYPTION_KEY = env.str("TURNPROOF_ENCRYPTION_KEY", "") or key_in(HOME / "encryption.key")
except OSError as error:
    sys.exit(f"The data folder cannot be used ({error}). TURNPROOF_HOME names another.")
DEBUG = False

PUBLIC_URL = environment.public_url()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [re.sub(r":\d*$", "", urlsplit(PUBLIC_URL).netloc)])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
BEHIND_TLS = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
if BEHIND_TLS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# Whether HSTS covers other hosts, and goes on the browsers' preload list, is for the owner of the domain to say.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, and the bot under test may well be another Django site on this host.
SESSION_COOKIE_NAME = "turnproof_session"
CSRF_COOKIE_NAME = "turnproof_csrf"
CSRF_FAILURE_VIEW = "studio.accounts.views.stale_form"

INSTALLED_APPS = [
    "runs",
    "studio.history",
    "conditions",
    "studio.suites",
    "agents",
    "studio.bots",
    "studio.accounts",
    "studio.accounts.axes_app.AxesTables",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "studio.lib.assets.AssetsMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "studio.accounts.audit.middleware.audit_middleware",
    "studio.accounts.access.RoleMiddleware",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        **{f"{source}-src": ["'self'"] for source in ("connect", "font", "img", "script", "style")},
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

ROOT_URLCONF = "studio.urls"
FORM_RENDERER = "studio.lib.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "OPTIONS": {
            "builtins": [
                "template_partials.templatetags.partials",
                "django.templatetags.static",
                "django.templatetags.l10n",
                "studio.lib.tags",
                "studio.manual.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "loaders": [
                (
                    "template_partials.loader.Loader",
                    [("django.template.loaders.cached.Loader", ["studio.lib.forms.TemplateLoader"])],
                )
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

STATIC_URL = "/static/"
# The API reference's Swagger UI is found without importing its library, which commands do not need.
STATICFILES_DIRS: list[Any] = [
    BASE_DIR / "static",
    Path(str(getattr(find_spec("ninja"), "origin", ""))).parent / "static",
]
STATICFILES_DIRS += [("manual", BASE_DIR / "docs" / "images")]
WHITENOISE_USE_FINDERS = True
STORAGES = {"staticfiles": {"BACKEND": "studio.lib.assets.Storage"}}

DATABASES: dict[str, Any] = {
    "default": environment.database() or {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "turnproof.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        # A deferred transaction that turns into a write fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    # A server that has vanished would otherwise be waited for, for many minutes.
    _PROMPT = {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 20, "keepalives_interval": 5}
    DATABASES["default"]["OPTIONS"] = _PROMPT | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Where the API lets people who are not admins point a run.
PREVIEW_HOSTS = env.str("TURNPROOF_PREVIEW_HOSTS", "").replace(",", " ").split()

BROKER_URL = environment.broker_url()
WORKER_CAPACITY = environment.worker_capacity()

_MAIL_SERVER = environment.mail_server()
CAN_SEND_MAIL = bool(_MAIL_SERVER)
globals().update(_MAIL_SERVER)
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("TURNPROOF_EMAIL_FROM", f"turnproof@{urlsplit(PUBLIC_URL).hostname or 'localhost'}")

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "suites"
# By account and address together, so that a stranger's guesses lock nobody else out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = SIGN_IN_PAUSE = timedelta(minutes=15)
TRUSTED_PROXIES = environment.trusted_proxies()

# Pasted text and files of examples are posted as form fields.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64_000_000
USE_I18N = False
TIME_ZONE = "UTC"

_LOGS_JSON = environment.logs_json()
_LOG_LINE = {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}
_LOG_OBJECT = {"()": "pythonjsonlogger.json.JsonFormatter", "fmt": ["levelname", "name", "message"], "timestamp": True}
# Django's own set-up would first make handlers that we do not use, and import its debug pages for them.
LOGGING_CONFIG = None
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"ours": _LOG_OBJECT if _LOGS_JSON else _LOG_LINE},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "runs": {"level": "INFO" if _LOGS_JSON else "WARNING"}},
}
logging.config.dictConfig(LOGGING)
