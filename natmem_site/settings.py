"""Django's settings. docs/configuration.md lists the variables that change them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from natmem_site import folders
from natmem_site.postgres import cluster

# A wheel carries templates/, static/ and locale/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
ASSETS_DIR = _package if (_package / "templates").exists() else _package.parent

DATA_DIR = folders.open_data_dir()
CACHE_DIR = folders.cache_dir()
_secrets = folders.load_secrets(DATA_DIR)
SECRET_KEY = _secrets["secret_key"]
TOMBSTONE_KEY = _secrets["tombstone_key"]

DEBUG = False
_hosts = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("NATMEM_ALLOWED_HOSTS", "").split(",")]
ALLOWED_HOSTS = list(dict.fromkeys(host.strip() for host in _hosts if host.strip()))

INSTALLED_APPS = [
    "natmem_site",
    "privacy",
    "imports",
    "chat",
    "memories",
    "personas",
    "jobs",
    "accounts",
    "axes",
    "ninja",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "natmem_site.middleware.strict_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "privacy.middleware.maintenance_notice",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "natmem_site.middleware.member_locale",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "natmem_site.urls"
ASGI_APPLICATION = "natmem_site.asgi.application"
CSRF_FAILURE_VIEW = "natmem_site.views.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "natmem_site.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True


def _outside_database(variable: str) -> dict[str, Any]:
    try:
        parts = conninfo_to_dict(os.environ[variable])
    except ProgrammingError:
        raise folders.StartError(f"{variable} must look like postgresql://user:password@host/database.") from None
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    return {name: parts.pop(part, "") for name, part in names.items()} | {"OPTIONS": parts}


def _embedded_database(role: str, password: str) -> dict[str, Any]:
    host = str(cluster.Cluster(DATA_DIR).host)
    return {"NAME": cluster.DATABASE, "USER": role, "PASSWORD": password, "HOST": host, "PORT": 5432, "OPTIONS": {}}


EMBEDDED_DATABASE = not os.environ.get("NATMEM_DATABASE_URL")
if EMBEDDED_DATABASE:
    _app = _embedded_database(cluster.APP_ROLE, _secrets["app_password"])
    _owner = _embedded_database(cluster.OWNER_ROLE, _secrets["owner_password"])
else:
    _app = _outside_database("NATMEM_DATABASE_URL")
    _owner = _outside_database(
        "NATMEM_DATABASE_OWNER_URL" if os.environ.get("NATMEM_DATABASE_OWNER_URL") else "NATMEM_DATABASE_URL"
    )
_app["OPTIONS"]["pool"] = {"min_size": 1, "max_size": 24}
DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True, **_app},
    "owner": {"ENGINE": "django.db.backends.postgresql", **_owner},
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

FORMING = os.environ.get("NATMEM_FORMING") or "full"
if FORMING not in ("full", "direct", "rules"):
    raise folders.StartError("NATMEM_FORMING must be full, direct or rules.")

BROKER_URL = "memory://"
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}}

AUTH_USER_MODEL = "accounts.Member"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
SESSION_COOKIE_NAME = "natmem_session"
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_COOKIE_NAME = "natmem_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
# A household shares an address, and one member's typing must not lock the others out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "accounts.sign_in.throttle_key"
AXES_LOCKOUT_TEMPLATE = "accounts/throttled.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [ASSETS_DIR / "locale"]
TIME_ZONE = "UTC"

DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"wordless": {"()": "natmem_site.logs.WordlessFormatter"}},
    "handlers": {
        "terminal": {"class": "logging.StreamHandler", "formatter": "wordless", "level": "ERROR"},
        "file": {
            "class": "logging.handlers.RotatingFileHandler",
            "filename": DATA_DIR / "logs" / "natmem.log",
            "maxBytes": 5_000_000,
            "backupCount": 2,
            "delay": True,
            "formatter": "wordless",
        },
    },
    "root": {"handlers": ["terminal", "file"], "level": "WARNING"},
    # Their warnings quote addresses and names as they were typed.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "axes": {"level": "ERROR"}},
}
