"""All settings. What an operator may change is read from the environment: see docs/install.md."""

import os
from datetime import timedelta
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from composer.limits import ServerLimits
from engine.flows.actions.http import Web
from rulewright.data_folder import data_folder, database_file, secret_key
from rulewright.files import ROOT

# Lets ModelAdmin[...] and the like be written as the type checker wants them.
django_stubs_ext.monkeypatch()

DATA = data_folder()

DEBUG = False
SECRET_KEY = os.environ.get("RULEWRIGHT_SECRET_KEY") or secret_key(DATA)

# The address at which people reach the server, where a reverse proxy stands before it.
PUBLIC_URL = os.environ.get("RULEWRIGHT_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Only the proxy may reach the server, and it sets this header.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Browsers share cookies between ports, so Django's usual names would clash with other sites on localhost.
SESSION_COOKIE_NAME = "rulewright_session"
CSRF_COOKIE_NAME = "rulewright_csrf"

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    if DATABASES["default"]["ENGINE"] != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://. For SQLite, leave it unset.")
    if not find_spec("psycopg"):
        raise ImproperlyConfigured("DATABASE_URL needs PostgreSQL's driver: pip install 'psycopg[binary]'.")
    # Django's own statements are never prepared. This lets those of composer.sql be.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("prepare_threshold", 5)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": database_file(DATA),
            "CONN_MAX_AGE": 600,
            "OPTIONS": {
                # Runs keep rewriting the same dozen pages, so a longer log takes little more to copy back.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=4000",
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
        }
    }

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "composer",
    "composer.microsoft",
    "composer.tokens",
    "tracking",
    "tracking.flows",
    "tracking.jobs",
    "tracking.backtests",
    "tracking.batches",
    "tracking.testing",
    "tracking.idempotency",
    "rulewright",
]

MIDDLEWARE = [
    "rulewright.operations.requests.observed",
    "django.middleware.security.SecurityMiddleware",
    "rulewright.operations.requests.guarded",
    "rulewright.operations.requests.token_requests",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "rulewright.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "rulewright.middleware.htmx_responses",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "rulewright.urls"
WSGI_APPLICATION = "rulewright.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "rulewright.templatetags.layout",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

FORM_RENDERER = "rulewright.forms.Renderer"

STATIC_URL = "/static/"
EXAMPLES = ROOT / "examples"
STATICFILES_DIRS = [ROOT / "static"]
# Served from where they are, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "composer:rulesets"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Counted for a name at an address, so that a stranger cannot lock someone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_CLIENT_IP_CALLABLE = "rulewright.operations.sign_in.client_address"
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
AXES_SENSITIVE_PARAMETERS: list[str] = []

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "composer.api.authentication.BearerAuthentication",
        "composer.api.authentication.SignedIn",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["composer.api.exact.ExactParser"],
    "DEFAULT_RENDERER_CLASSES": ["composer.api.exact.ExactRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "composer.api.exact.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "composer.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "composer.api.errors.respond_to",
    "COERCE_DECIMAL_TO_STRING": False,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Rulewright",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["composer.api.schema.add_shapes"],
}

# On PostgreSQL each thread may need a connection, and a server has a hundred.
_JOB_THREADS = {"RULEWRIGHT_MAX_JOB_THREADS": "16"} if os.environ.get("DATABASE_URL") else {}
LIMITS = ServerLimits.read({**_JOB_THREADS, **os.environ})
# The only Python that a stored ruleset can call.
HOST_MODULES = os.environ.get("RULEWRIGHT_HOST_MODULES", "").replace(",", " ").split()
# The hosts that a flow's HTTP:Request may reach, and the secrets that it may send.
WEB = Web.from_environment()
# With a broker, `rulewright worker` does the background work in place of the server's own threads.
BROKER_URL = os.environ.get("RULEWRIGHT_BROKER_URL", "")
if BROKER_URL and not (os.environ.get("DATABASE_URL") and find_spec("celery")):
    raise ImproperlyConfigured(
        "RULEWRIGHT_BROKER_URL needs DATABASE_URL, and pip install 'rulewright[workers]'."
    )

DATA_UPLOAD_MAX_MEMORY_SIZE = LIMITS.body_bytes
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

TIME_ZONE = os.environ.get("RULEWRIGHT_TIME_ZONE", "UTC")
USE_I18N = False

LOGGING_CONFIG = "rulewright.operations.logs.configure"
# A line for each request would push the first start's link off the terminal.
LOGGING = os.environ.get("RULEWRIGHT_LOG_LEVEL") or ("info" if PUBLIC_URL else "warning")
