"""Django's settings. docs/configuration.md lists the variables that change them."""

import gc
import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from operations import environment, folders, logs
from operations.postgres import cluster

# With Python's default of 700 new objects, a fifth of each start goes to looking for garbage among imported modules.
gc.set_threshold(50_000)

# A wheel carries templates/, static/ and locale/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
ASSETS_DIR = _package if (_package / "templates").exists() else _package.parent

environment.require_what_the_service_needs()
DATA_DIR = folders.open_data_dir()
CACHE_DIR = folders.cache_dir()
UPLOADS_DIR = DATA_DIR / "uploads"
TEMP_DIR = FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
_secrets = folders.load_secrets(DATA_DIR)
SECRET_KEY = _secrets["secret_key"]
TOMBSTONE_KEY = _secrets["tombstone_key"]

MODELS = environment.models(CACHE_DIR, DATA_DIR / "models.json")

BACKUP_DIR = folders.backup_dir()
BACKUP_DAYS = environment.days("NATMEM_BACKUP_DAYS", 7)
BACKUP_PASSPHRASE = os.environ.get("NATMEM_BACKUP_PASSPHRASE", "")

DEBUG = False
PUBLIC_URL = environment.origin("NATMEM_URL")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# No site can own a name under .internal. These two are what a container calls the machine that it runs on.
_from_containers = ["host.docker.internal", "host.containers.internal"]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_from_containers, *environment.words("NATMEM_ALLOWED_HOSTS")]
if _public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_public_host}]" if ":" in _public_host else _public_host)

TLS_CERT = environment.path("NATMEM_TLS_CERT")
TLS_KEY = environment.path("NATMEM_TLS_KEY") or TLS_CERT
HTTPS = bool(TLS_CERT) or PUBLIC_URL.startswith("https:")
_local_proxy = ["127.0.0.0/8", "::1/128"] if HTTPS and not TLS_CERT else []
TRUSTED_PROXIES = environment.networks("NATMEM_TRUSTED_PROXIES") or _local_proxy
PRIVATE_NETWORKS = environment.networks("NATMEM_PRIVATE_NETWORKS")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# Browsers' preload lists take nothing under a year, so this binds no one for longer than it says.
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
# Browsers ignore this header on plain HTTP, and complain of it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if HTTPS else None

INSTALLED_APPS = [
    "natmem_site",
    "privacy",
    "imports",
    "chat",
    "agenda",
    "memories",
    "personas",
    "jobs",
    "accounts",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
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
    "natmem_site.cors.open_to_pages",
    "natmem_site.bodies.bounded_json",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "privacy.middleware.maintenance_notice",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "natmem_site.middleware.member_locale",
    "natmem_site.operating.sign_ins.noted",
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


def _embedded_database(role: str, password: str) -> dict[str, Any]:
    host = str(cluster.Cluster(DATA_DIR).host)
    return {"NAME": cluster.DATABASE, "USER": role, "PASSWORD": password, "HOST": host, "PORT": 5432, "OPTIONS": {}}


EMBEDDED_DATABASE = not environment.text("NATMEM_DATABASE_URL")
if EMBEDDED_DATABASE:
    _app = _embedded_database(cluster.APP_ROLE, _secrets["app_password"])
    _owner = _embedded_database(cluster.OWNER_ROLE, _secrets["owner_password"])
else:
    _app = environment.database("NATMEM_DATABASE_URL")
    _owner = environment.database(
        "NATMEM_DATABASE_OWNER_URL" if environment.text("NATMEM_DATABASE_OWNER_URL") else "NATMEM_DATABASE_URL"
    )
# The pool's own patience grows to minutes, which would outlast a restart of PostgreSQL.
_app["OPTIONS"]["pool"] = {"min_size": 1, "max_size": 24, "timeout": 20, "reconnect_timeout": 4}
DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True, **_app},
    "owner": {"ENGINE": "django.db.backends.postgresql", **_owner},
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.redis_url("NATMEM_REDIS_URL")
# Redis's publish and subscribe stores nothing, so the words of a reply cannot reach its snapshots.
_redis_layer = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
_memory_layer = {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}
CHANNEL_LAYERS = {"default": _redis_layer if REDIS_URL else _memory_layer}

AUTH_USER_MODEL = "accounts.Member"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_NAME = "natmem_session"
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_COOKIE_NAME = "natmem_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

OTP_TOTP_ISSUER = "natmem"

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

LOGGING = logs.configuration(DATA_DIR)
