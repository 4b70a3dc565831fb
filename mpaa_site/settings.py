"""All settings, from the environment. docs/server.md lists the variables."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP
from platformdirs import user_data_dir

from mpaa_site.data_directory import get_or_create_secret, prepare_data_directory

env = os.environ.get

# A wheel has these directories inside the package; a checkout has them at its top level.
_packaged_assets = Path(__file__).resolve().parent / "assets"
ASSETS_DIR = _packaged_assets if _packaged_assets.is_dir() else _packaged_assets.parent.parent
EXTENSION_DIR = ASSETS_DIR / "extension"

DATA_DIR = Path(env("MATINEE_DATA_DIR") or user_data_dir("matinee")).expanduser().resolve()
MODELS_DIR = DATA_DIR / "models"
DATABASE_FILE = DATA_DIR / "matinee.sqlite3"
# The embedded broker never deletes a message, so `serve` deletes this file on startup.
BROKER_FILE = DATA_DIR / "broker.sqlite3"
DATABASE_URL, REDIS_URL = env("DATABASE_URL", ""), env("REDIS_URL", "")
prepare_data_directory(
    DATA_DIR, [DATABASE_FILE] * (not DATABASE_URL) + [BROKER_FILE] * (not REDIS_URL)
)

SECRET_KEY = env("MATINEE_SECRET_KEY") or get_or_create_secret(DATA_DIR / "secret-key")
DEBUG = env("MATINEE_DEBUG") == "1"

# An explicit allowlist prevents DNS rebinding attacks on a local server.
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
# An entry that is copied from the address bar has a scheme and a port, which Django never matches.
ALLOWED_HOSTS += [
    re.sub(r"^https?://|(:\d+)?/?$", "", host)
    for host in env("MATINEE_HOSTS", "").replace(",", " ").split()
]

# Set when a reverse proxy serves Matinee over HTTPS at this address.
HTTPS_URL = env("MATINEE_HTTPS_URL", "").rstrip("/")
if HTTPS_URL:
    _https_url_parts = urlsplit(HTTPS_URL)
    if _https_url_parts.scheme != "https" or not _https_url_parts.hostname or _https_url_parts.path:
        raise SystemExit("MATINEE_HTTPS_URL must look like https://films.example.org")
    ALLOWED_HOSTS.append(_https_url_parts.hostname)
    CSRF_TRUSTED_ORIGINS = [HTTPS_URL]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DATABASES: dict[str, Any]
if DATABASE_URL:
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    # `restore` recognizes other Matinee processes by their application_name.
    _default_options = {"connect_timeout": 3, "application_name": "matinee"}
    DATABASES["default"]["OPTIONS"] = _default_options | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATABASE_FILE,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction that starts to write fails at once instead of waiting.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # A small cache, since each web thread has its own and the system caches the file.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-256"
                ),
            },
            # A file, so that multithreaded tests get the same locking as production.
            "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
        }
    }

CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
# With ack emulation, kombu crashes a worker that holds unacknowledged messages when Redis stops.
# A message only wakes a worker; the job itself is in the database.
CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False} if REDIS_URL else {}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
# KB of growth over a pool process's starting size (see ratings.jobs.memory). A process that has
# trained a model exceeds it and is replaced, which releases that memory.
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 350_000
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "ratings.jobs.dispatcher:Dispatcher"

INSTALLED_APPS = [
    "ratings",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "ratings.web.errors.UnreadBodyMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "ratings.web.expired_session.ExpiredSessionMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "ratings.api.throttling.ThrottleRefundMiddleware",
    "ratings.web.health.DatabaseUnavailableMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "mpaa_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

# Served from where they are installed, so that there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [("extension", EXTENSION_DIR)]
WHITENOISE_USE_FINDERS = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/moderation/"
LOGOUT_REDIRECT_URL = "/"
# Cookies ignore ports, so other programs on this host would share the default names.
SESSION_COOKIE_NAME = "matinee_session"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = "ratings.web.accounts.lockout.get_failure_limit"
AXES_CLIENT_IP_CALLABLE = "ratings.web.accounts.lockout.get_request_network"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_VERBOSE = False

# A 20 MB script, pasted, plus encoding overhead. Uploads stay in memory, off the disk.
MAX_REQUEST_BYTES = DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024

# Local to each process. ratings.limits shares the rate limits' counters through Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["ratings.api.guards.IsTrustedOrigin"],
    "DEFAULT_PARSER_CLASSES": ["ratings.api.guards.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_THROTTLE_CLASSES": ["ratings.api.throttling.SharedRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {
        "lookup": env("MATINEE_LOOKUP_RATE", "1200/minute"),
        "read": "600/minute",
        "rate": "30/minute",
        "report": "60/hour",
        "check": "60/hour",
    },
    # The web server has already taken the client's address from the proxy, if there is one.
    "NUM_PROXIES": 0,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "ratings.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Matinee API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": "No login is needed. Compare limits with `ceiling`; null clears no limit.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_AUTHENTICATION": [],
    "ENUM_NAME_OVERRIDES": {
        "Certificate": "ml.scale.CERTIFICATES",
        "PredictedRating": "ml.scale.RATINGS",
        "AnswerStatus": "ratings.answers.types.STATUSES",
        "FilmKind": ["film", "series"],
        "ScriptKind": "ml.scale.KINDS",
        "Topic": "ml.scale.TOPICS",
        "TvRating": "ml.scale.TV_RATINGS",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "REDOC_DIST": "SIDECAR",
}

# No access log: it would be a record of who looked up what.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"storage": {"()": "ratings.backup.diagnosis.StorageErrorFilter"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["storage"]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # ratings.web.errors logs these, naming MATINEE_HOSTS instead of ALLOWED_HOSTS.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
        # Its warnings quote whole URLs, and some services put the key in the URL.
        "urllib3": {"level": "ERROR"},
    },
}
