"""Django's settings. What a lab may change is in docs/administrators/settings.md."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from tomlab.core import environment, logs
from tomlab.core.environment import data_dir, secret_key
from tomlab.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/, static/ and docs/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
MANUAL_DIR = _ASSETS / "docs"

DATA_DIR = data_dir()
SECRET_KEY = os.environ.get("TOMLAB_SECRET_KEY") or secret_key(DATA_DIR)
DEBUG = os.environ.get("TOMLAB_DEBUG") == "1"

PUBLIC_URL = environment.public_url("TOMLAB_PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
_HTTPS = PUBLIC_URL.startswith("https://")
# tomlab speaks no TLS itself, so with HTTPS there is at least one proxy.
PROXIES = int(environment.number("TOMLAB_PROXIES", int(_HTTPS), least=int(_HTTPS)))
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if _HTTPS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = int(environment.number("TOMLAB_HSTS_SECONDS", 365 * 24 * 3600))
    # These ask for HSTS on every name under the host, and for preloading. Those names may be a
    # university's other sites, which would be out of reach for a year if they lack HTTPS.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

MAIL_SERVER = environment.mail_server("TOMLAB_EMAIL_URL")
DEFAULT_FROM_EMAIL = environment.text("TOMLAB_EMAIL_FROM")
EMAIL_TIMEOUT = 10
# A link in an e-mail must not take its host from the request, which a stranger may have sent.
if MAIL_SERVER and not (PUBLIC_URL and "@" in DEFAULT_FROM_EMAIL):
    raise InputError("To send e-mail, also set TOMLAB_PUBLIC_URL and TOMLAB_EMAIL_FROM.")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "tomlab.labs",
    "tomlab.jobs",
    "tomlab.backups",
    "tomlab.tools",
    "tomlab.trails",
    "runs",
    "scoring",
]

MIDDLEWARE = [
    "tomlab.web.middleware.behind_proxies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tomlab.web.middleware.ahead_of_long_work",
    "tomlab.web.middleware.log_requests",
    "tomlab.web.middleware.protective_headers",
    "tomlab.web.outages.explain_standstill",
    "tomlab.web.middleware.RefuseImpossibleAddresses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "tomlab.labs.idempotency.IgnoreResentForms",
]

ROOT_URLCONF = "tomlab.urls"
WSGI_APPLICATION = "tomlab.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "tomlab.labs.tags",
            ],
        },
    }
]
FORM_RENDERER = "tomlab.web.pages.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = DEBUG
WHITENOISE_MAX_AGE = 0  # file names carry no hash, so browsers must ask whether they changed

_SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "tomlab.sqlite3",
    "CONN_MAX_AGE": None,
    # Without IMMEDIATE, a transaction that reads and then writes fails at once under contention.
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
}
DATABASES = {
    "default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)
    if os.environ.get("DATABASE_URL")
    else _SQLITE
}
if "postgresql" in DATABASES["default"]["ENGINE"]:
    # A host that is down answers nothing, and a page would wait for minutes.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "labs.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore the port, so a common name would clash with another server on this machine.
SESSION_COOKIE_NAME = f"tomlab_session_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:6]}"
CSRF_COOKIE_NAME = "tomlab_csrf"
# Not in a cookie: a double click discards the first reply, and with it a link that is shown once.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_FAILURE_VIEW = "tomlab.web.pages.stale_form"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000  # a column mapping has a field per column
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024

LANGUAGE_CODE = "en"
TIME_ZONE = environment.time_zone("TOMLAB_TIME_ZONE")
USE_TZ = True

REDIS_URL = os.environ.get("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.05}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
MODEL_HOST = environment.text("TOMLAB_MODEL_HOST", "localhost")
JOB_LEASE_SECONDS = environment.number("TOMLAB_JOB_LEASE_SECONDS", 30, least=0.1)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tomlab.labs.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_SCHEMA_CLASS": "tomlab.web.api.Schema",
    "EXCEPTION_HANDLER": "tomlab.web.api.explain_error",
    "URL_FORMAT_OVERRIDE": None,  # exports use ?format= themselves
    "DEFAULT_METADATA_CLASS": None,  # the schema describes the API, so OPTIONS need not
}
SPECTACULAR_SETTINGS = {
    "TITLE": "tomlab API",
    "DESCRIPTION": "Make a token on your account page and send it as `Authorization: Bearer …`.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # the version that takes pydantic's schemas
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = logs.configuration(
    environment.choice("TOMLAB_LOG_LEVEL", ["error", "warning", "info"], "warning"),
    is_debugging=DEBUG,
)
