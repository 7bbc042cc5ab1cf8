"""Settings. What an operator may change comes from the environment; docs/deploying.md lists it."""

import os
from importlib.util import find_spec
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from cbird_site.home import secret_key

env = environ.Env()

CBIRD_HOME = Path(env.str("CBIRD_HOME", "") or user_data_path("cbird")).expanduser().resolve()
CBIRD_NAME = env.str("CBIRD_NAME", "C-BIRD")
# OAI-PMH gives this address to harvesters.
CBIRD_EMAIL = env.str("CBIRD_EMAIL", "librarian@example.invalid")
# Days between scheduled integrity checks, or 0 for none.
CBIRD_VERIFY_DAYS = env.int("CBIRD_VERIFY_DAYS", 7)
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CBIRD_WORKERS = env.int("CBIRD_WORKERS", CORES)
CBIRD_INDEXES = CBIRD_HOME / "indexes"

# The semantic extra is on wherever it is installed. Each model is a name on the model hub, or a folder.
CBIRD_SEMANTIC = env.bool("CBIRD_SEMANTIC", True) and all(map(find_spec, ("torch", "transformers")))
CBIRD_SIGLIP_MODEL = env.str("CBIRD_SIGLIP_MODEL", "") or "google/siglip2-base-patch16-224"
CBIRD_DINO_MODEL = env.str("CBIRD_DINO_MODEL", "") or "facebook/dinov2-small"

# With these three, any number of machines serve one library.
DATABASE_URL, REDIS_URL = env.str("DATABASE_URL", ""), env.str("REDIS_URL", "")
CBIRD_BUCKET = env.str("AWS_STORAGE_BUCKET_NAME", "")
if CBIRD_BUCKET and not env.str("CBIRD_SECRET_KEY", ""):
    raise ImproperlyConfigured("Machines that share a bucket must share a CBIRD_SECRET_KEY too. Set it.")

_own_key = secret_key(CBIRD_HOME)  # which creates the folder too
SECRET_KEY = env.str("CBIRD_SECRET_KEY", "") or _own_key
DEBUG = env.bool("CBIRD_DEBUG", False)
CBIRD_PUBLIC_HOSTS = env.list("CBIRD_ALLOWED_HOSTS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *CBIRD_PUBLIC_HOSTS]

# Behind a proxy that ends TLS, its headers tell the scheme and the visitor's address.
CBIRD_PROXIES = env.int("CBIRD_PROXIES", 0)
if CBIRD_PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two bind every other site under the library's domain, which is not ours to decide.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = env.bool("CBIRD_HSTS_SUBDOMAINS", False)

CBIRD_METRICS_TOKEN = env.str("CBIRD_METRICS_TOKEN", "")

CBIRD_REQUESTS_PER_MINUTE = env.int("CBIRD_REQUESTS_PER_MINUTE", 6000)
CBIRD_EXAMPLE_BYTES = 30 * 2**20
# One example of the largest size fits, as base64.
DATA_UPLOAD_MAX_MEMORY_SIZE = CBIRD_EXAMPLE_BYTES * 4 // 3 + 2**20

# Networks that every crawl may reach although they are not public, such as 10.2.0.0/16.
CBIRD_CRAWL_NETWORKS = env.list("CBIRD_CRAWL_NETWORKS", default=[])
# A URL or mail address that the crawler gives site owners in its user agent.
CBIRD_CRAWL_CONTACT = env.str("CBIRD_CRAWL_CONTACT", "")
CBIRD_CRAWL_PATIENCE = env.float("CBIRD_CRAWL_PATIENCE", 20)

INSTALLED_APPS = [
    "cbird_site",
    "search",
    "features",
    "crawler",
    "catalog",
    # Admin modules load with the URLs, so that shell commands do not pay for them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.sitemaps",
    "django.contrib.staticfiles",
    "django_q",
]

MIDDLEWARE = [
    "cbird_site.monitoring.middleware",
    "cbird_site.cors.middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "cbird_site.security.content_security_policy",
    "cbird_site.security.rate_limit",
    "features.learned.waiting.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "cbird_site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout has its pages here; a wheel carries them inside this app.
        "DIRS": [Path(__file__).resolve().parent.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "search.portal.context.site",
            ]
        },
    }
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": CBIRD_HOME / "library.sqlite3",
        "CONN_MAX_AGE": None,
        # Many processes write. Each takes the write lock up front and waits its turn for it.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
}
if DATABASE_URL:
    if not DATABASE_URL.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://. Leave it out for SQLite.")
    DATABASES["default"] = env.db_url_config(DATABASE_URL) | {
        "ENGINE": "cbird_site.postgresql",
        # Every web thread would otherwise keep one, and they outnumber what a server allows.
        "CONN_MAX_AGE": 0,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = CBIRD_HOME / "files"
STORAGES = {
    "default": {"BACKEND": "catalog.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if CBIRD_BUCKET:
    # boto3 reads its keys, region and AWS_ENDPOINT_URL from the environment itself.
    STORAGES["default"] = {"BACKEND": "catalog.buckets.BucketStorage"}
    AWS_STORAGE_BUCKET_NAME = CBIRD_BUCKET
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

LANGUAGE_CODE = env.str("CBIRD_LANGUAGE", "en")
TIME_ZONE = env.str("CBIRD_TIME_ZONE", "UTC")


def _queue(workers: int, timeout: int) -> dict[str, int]:
    # django-q2 hands a task out again `retry` seconds after it was fetched, even if it has not started.
    return {"workers": workers, "timeout": timeout, "retry": 3 * timeout + 60}


Q_CLUSTER = {
    "name": "cbird",
    "label": "Background tasks",
    **({"redis": REDIS_URL, "broker_class": "cbird_site.broker.Broker"} if REDIS_URL else {"orm": "default"}),
    "queue_limit": 1,
    "poll": 0.3,
    "catch_up": False,
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "log_level": "WARNING",
    # Tasks start processes of their own to use every core.
    "daemonize_workers": False,
    **_queue(6, timeout=24 * 3600),
    "ALT_CLUSTERS": {"crawls": _queue(2, timeout=24 * 3600)},
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.AllowAny"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "search.api.faults.handle",
    "NUM_PROXIES": CBIRD_PROXIES,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "chosen": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
        | ({"class": "pythonjsonlogger.json.JsonFormatter"} if env.bool("CBIRD_JSON_LOGS", False) else {})
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "cbird.requests": {"level": "INFO" if env.bool("CBIRD_LOG_REQUESTS", False) else "WARNING"},
        "django": {"handlers": [], "level": "WARNING"},
        # A visitor's bad request is answered, and is no news to the operator.
        "django.request": {"level": "ERROR"},
        # Django leaves it to the server to drop the body of an answer to HEAD, and gunicorn warns each time.
        "gunicorn.http.wsgi": {"level": "ERROR"},
    },
}
