"""Settings, all read from the environment. docs/settings.md describes each variable."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from csp.constants import NONE, SELF

from upcard import datafolder
from upcard import environment as env
from upcard_kit.arena.cores import cores

django_stubs_ext.monkeypatch()

UPCARD_DATA = datafolder.prepare()
UPCARD_URL = env.site_address("UPCARD_URL")
HOST = urlsplit(UPCARD_URL).hostname or "localhost"
HTTPS = UPCARD_URL.startswith("https:")
UPCARD_PROXIES = env.number("UPCARD_PROXIES", 1 if HTTPS else 0, least=0)
UPCARD_SIGNUP = env.choice("UPCARD_SIGNUP", ["open", "invitation", "closed"], "open")
UPCARD_REDIS_PREFIX = env.text("UPCARD_REDIS_PREFIX", "upcard:")
UPCARD_LIMIT_FACTOR = env.number("UPCARD_LIMIT_FACTOR", 1)
UPCARD_SHELF_MB = env.number("UPCARD_SHELF_MB", 4096)
UPCARD_MAX_REQUEST_MB = env.number("UPCARD_MAX_REQUEST_MB", 110)
UPCARD_WEB_PROCESSES = env.number("UPCARD_WEB_PROCESSES", 2)
UPCARD_MATCH_PROCESSES = env.number("UPCARD_MATCH_PROCESSES", cores())
UPCARD_CHORE_PROCESSES = env.number("UPCARD_CHORE_PROCESSES", 2)
UPCARD_LEASE_SECONDS = env.number("UPCARD_LEASE_SECONDS", 30, least=3)
UPCARD_BLOCK_SECONDS = env.number("UPCARD_BLOCK_SECONDS", 30)
UPCARD_CONTESTS = env.choice("UPCARD_CONTESTS", ["anyone", "administrators"], "anyone")
UPCARD_MAX_CPU_SECONDS = env.number("UPCARD_MAX_CPU_SECONDS", 60)
UPCARD_MAX_MEMORY_MB = env.number("UPCARD_MAX_MEMORY_MB", 1024, least=64)
UPCARD_MAX_TARGET = env.number("UPCARD_MAX_TARGET", 500)
UPCARD_MAX_MATCH_GAMES = env.number("UPCARD_MAX_MATCH_GAMES", 2000, least=100)
UPCARD_MAX_EVENTS = env.number("UPCARD_MAX_EVENTS", 10)
UPCARD_MAX_QUEUED_GAMES = env.number("UPCARD_MAX_QUEUED_GAMES", 500_000)
UPCARD_MAX_QUEUED_TRIALS = env.number("UPCARD_MAX_QUEUED_TRIALS", 20)
UPCARD_MAX_QUEUED_REVIEWS = env.number("UPCARD_MAX_QUEUED_REVIEWS", 100)
UPCARD_MAX_BOT_TABLES = env.number("UPCARD_MAX_BOT_TABLES", 20)
UPCARD_MAX_DAILY_MAILS = env.number("UPCARD_MAX_DAILY_MAILS", 2000)
UPCARD_MAX_DAILY_INVITATIONS = env.number("UPCARD_MAX_DAILY_INVITATIONS", 200)
UPCARD_MAX_SCHEDULED = env.number("UPCARD_MAX_SCHEDULED", 50_000)
UPCARD_MAX_RESULTS = env.number("UPCARD_MAX_RESULTS", 2_000_000)
UPCARD_TRUST_BOTS = env.flag("UPCARD_TRUST_BOTS")
if UPCARD_TRUST_BOTS and UPCARD_URL:
    raise env.BadSetting("A site that others can reach (UPCARD_URL) cannot run bots without the sandbox.")

SECRET_KEY = env.text("UPCARD_SECRET_KEY") or datafolder.secret_key(UPCARD_DATA)
DEBUG = env.flag("UPCARD_DEBUG")
TIME_ZONE = env.time_zone("UPCARD_TIME_ZONE")
USE_I18N = False  # The site is in English, and every number and link on a page would look up the language.

OWN_APPS = [
    "upcard",
    "moderation",
    "backups",
    "sheets",
    "reviews",
    "cardroom",
    "bots",
    "league",
    "games",
    "accounts",
    "jobs",
    "core",
]
INSTALLED_APPS = [
    *OWN_APPS,
    "upcard.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "csp",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]
# The web server adds those of upcard/web/middleware.py.
MIDDLEWARE = [
    "upcard.health.Healthz",
    "upcard.proxies.ProxyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "core.idempotency.IdempotencyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "core.errors.ErrorMiddleware",
    "league.views.confirmation.ConfirmationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "simple_history.middleware.HistoryRequestMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "upcard.urls"

# Pages

# A wheel carries templates/, static/ and docs/ inside the package.
ASSETS = datafolder.CHECKOUT if datafolder.IN_CHECKOUT else Path(__file__).parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "upcard.context.site",
            ],
            "builtins": ["core.templatetags.request_keys"],
        },
    }
]
# Each process's own, for the parts of a card table's page that seldom change. A key names all that its part shows.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 2000}}}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # Serves the files where they lie, so there is no collectstatic to forget.

# Database

DATABASES = {"default": env.database("DATABASE_URL", str(UPCARD_DATA / "upcard.sqlite3"))}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Celery: a message is only a wake-up, so nothing here tries to make one reliable.

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL := env.url("REDIS_URL", ["redis", "rediss"], "redis://host:6379/0"):
    CELERY_BROKER_URL = REDIS_URL
    if urlsplit(REDIS_URL).scheme == "rediss":  # Left to itself, Celery would accept any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "global_keyprefix": UPCARD_REDIS_PREFIX,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
    }
else:
    CELERY_BROKER_URL = "folder://localhost"
    CELERY_BROKER_TRANSPORT = "jobs.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(UPCARD_DATA / "queues")}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # Wait for Redis for ever.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CHANNEL_ERROR_RETRY = True
CELERY_TASK_DEFAULT_QUEUE = "chores"
CELERY_TASK_IGNORE_RESULT = True
# With a late acknowledgement, a busy process holds no message that an idle one could take.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60  # The default, 4 s, kills healthy processes on a busy machine.

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
SESSION_ENGINE = "accounts.sessions"
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

UPCARD_OIDC_ISSUER = env.issuer("UPCARD_OIDC_ISSUER")
UPCARD_OIDC_CLIENT_ID = env.text("UPCARD_OIDC_CLIENT_ID")
UPCARD_OIDC_CLIENT_SECRET = env.text("UPCARD_OIDC_CLIENT_SECRET")
UPCARD_OIDC_NAME = env.text("UPCARD_OIDC_NAME", "your university account")
UPCARD_OIDC_DOMAINS = env.text("UPCARD_OIDC_DOMAINS").lower().replace(",", " ").replace("@", "").split()
if len({bool(UPCARD_OIDC_ISSUER), bool(UPCARD_OIDC_CLIENT_ID), bool(UPCARD_OIDC_CLIENT_SECRET)}) > 1:
    raise env.BadSetting("Set all of UPCARD_OIDC_ISSUER, UPCARD_OIDC_CLIENT_ID and UPCARD_OIDC_CLIENT_SECRET, or none.")
if UPCARD_OIDC_ISSUER and not (find_spec("authlib") and find_spec("requests")):
    raise env.BadSetting("UPCARD_OIDC_ISSUER needs the extra “oidc”. Install Upcard again, with [oidc] after its name.")

# By name and address together: a whole club shares one address, and anyone can type another's name.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["password", "csrfmiddlewaretoken"]
AXES_CLIENT_IP_CALLABLE = "core.http.client_address"
AXES_USERNAME_CALLABLE = "accounts.lockouts.name_tried"
AXES_LOCKOUT_CALLABLE = "core.errors.locked_out"

MAIL = env.mail("UPCARD_EMAIL_URL")
UPCARD_SENDS_MAIL = bool(MAIL)
EMAIL_BACKEND = "core.smtp.EmailBackend"
EMAIL_HOST = MAIL.get("EMAIL_HOST")
EMAIL_HOST_USER = MAIL.get("EMAIL_HOST_USER")
EMAIL_HOST_PASSWORD = MAIL.get("EMAIL_HOST_PASSWORD")
EMAIL_USE_TLS = MAIL.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = MAIL.get("EMAIL_USE_SSL", False)
EMAIL_PORT = MAIL.get("EMAIL_PORT") or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("UPCARD_EMAIL_FROM", f"Upcard <upcard@{HOST}>")

# Safety

ALLOWED_HOSTS = [HOST, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [UPCARD_URL] if UPCARD_URL else []
CSRF_FAILURE_VIEW = "core.errors.stale_form"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if UPCARD_PROXIES else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
# Browsers report this header as an error on plain HTTP, which is what a club's wifi has.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if HTTPS else None
# HSTS for subdomains, and preloading, bind a whole domain for years: its owner's decision, not ours.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"] if HTTPS else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
FILE_UPLOAD_MAX_MEMORY_SIZE = 2**17  # Of each body that is still arriving, and thousands may be.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20  # Cells pasted from a spreadsheet are a form field.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # A large event's grid of results.
DATA_UPLOAD_MAX_NUMBER_FILES = 10

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.api.guards.SessionCsrfPermission"],
    "DEFAULT_THROTTLE_CLASSES": ["core.api.guards.RateLimitThrottle"],
    "DEFAULT_PARSER_CLASSES": ["core.api.guards.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "core.api.lists.IdCursorPagination",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "core.api.schema.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "core.api.errors.handle_exception",
    "COERCE_DECIMAL_TO_STRING": False,
    "UNICODE_JSON": False,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Upcard",
    "VERSION": "1",
    "DESCRIPTION": (
        "Gin Rummy leagues for people and bots. To retry a write safely, send it with an `Idempotency-Key` header: "
        "for 24 hours, the same request from the same account or session then gets the first successful response "
        "again and changes nothing. Without a key a retry may be applied again, unless its operation says otherwise."
    ),
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Each list of choices stays where it is used, and needs no name.
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Logs

LOG_LEVEL = env.choice("UPCARD_LOG_LEVEL", ["debug", "info", "warning", "error"], "info").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "upcard.logs.TextFormatter"}, "json": {"()": "upcard.logs.JSONFormatter"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": env.choice("UPCARD_LOG_FORMAT", ["text", "json"], "text"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # A 4xx is no news, and its path may hold someone's link.
        "axes": {"level": "ERROR"},
        **{app: {"level": LOG_LEVEL} for app in OWN_APPS},
    },
}
