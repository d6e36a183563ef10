"""One settings file. With nothing in the environment the site is embedded: SQLite and a local cache."""

from pathlib import Path
from typing import Any

import django_stubs_ext
from django.http.request import split_domain_port
from environ import Env

from recsite import environment, redis_url

django_stubs_ext.monkeypatch()  # Lets generic classes such as ModelAdmin[Film] be subscripted.

# What the operator sets

DATABASE_URL, REDIS_URL = environment.service_urls()
EMBEDDED = not DATABASE_URL
DATA_DIR = environment.data_folder()
SECRET_KEY = environment.secret_key(DATA_DIR, embedded=EMBEDDED)
PUBLIC_URL = environment.public_url("RECSITE_PUBLIC_URL")
ALLOWED_HOSTS = environment.hosts("ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]")
SIGNUP = environment.choice("RECSITE_SIGNUP", ("open", "invite", "closed"), "invite")
OIDC = environment.sign_in_provider()
API_RATE = environment.rate("RECSITE_API_RATE", "600/min")
KEY_RATE = environment.rate("RECSITE_KEY_RATE", "30000/min")
BEHIND_HTTPS_PROXY = environment.flag("RECSITE_HTTPS_PROXY")
HSTS_SUBDOMAINS = environment.flag("RECSITE_HSTS_SUBDOMAINS")
SOLVE_MEMORY_MB = environment.whole_number("RECSITE_SOLVE_MEMORY_MB", 576, least=1)
POSTER_CACHE_MB = environment.whole_number("RECSITE_POSTER_CACHE_MB", 500, least=10)
POSTER_HOSTS = [host.lower().strip("[]") for host in environment.hosts("RECSITE_POSTER_HOSTS", "")]
WIKIDATA_SPARQL_URL = environment.web_address(
    "RECSITE_WIKIDATA_SPARQL_URL", "https://query.wikidata.org/sparql"
)
WIKIDATA_API_URL = environment.web_address("RECSITE_WIKIDATA_API_URL", "https://www.wikidata.org/w/api.php")
WIKIPEDIA_API_URL = environment.web_address("RECSITE_WIKIPEDIA_API_URL", "https://en.wikipedia.org/w/api.php")
LETTERBOXD_URL = environment.web_address("RECSITE_LETTERBOXD_URL", "https://letterboxd.com")
CONTACT = environment.contact("RECSITE_CONTACT")

_email = environment.email()
globals().update(_email)
SENDS_EMAIL = bool(_email)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text("RECSITE_FROM_EMAIL", "recsite@localhost")

# What follows from the public address. wsgi.py does the rest.

SUBPATH = PUBLIC_URL.path if PUBLIC_URL else ""
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(PUBLIC_URL.netloc)[0])
    BEHIND_HTTPS_PROXY = PUBLIC_URL.scheme == "https"
if SUBPATH:
    FORCE_SCRIPT_NAME = SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = SUBPATH
    # A site at the root of the same host may use Django's usual names.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "recsite_sessionid", "recsite_csrftoken"

# Storage

DATABASES: dict[str, dict[str, Any]]
CACHES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 2000}}
}
BROKER_URL = redis_url.for_celery(REDIS_URL) or "memory://"
REDIS_TIMEOUT = 0.25

if EMBEDDED:
    DATABASES = {
        "default": {
            "ENGINE": "recsite.sqlite",
            "NAME": environment.private_file(DATA_DIR / "recsite.sqlite3"),
            "OPTIONS": {
                "timeout": 30,
                # With secure_delete, an erased note does not linger in the file's free pages.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; "
                "PRAGMA secure_delete=ON",
            },
        }
    }
    CACHES["lists"] = {**CACHES["default"], "LOCATION": "lists"}
else:
    DATABASES = {"default": Env.db_url_config(DATABASE_URL)}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 2)
    # Such a cursor outlives its transaction, after which a pooler may hand us another connection.
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True
    CACHES["lists"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "recsite",
        "OPTIONS": {"socket_timeout": REDIS_TIMEOUT, "socket_connect_timeout": REDIS_TIMEOUT},
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Django

DEBUG = False
ROOT_URLCONF = "recsite.urls"
LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "recommender",
    # This form of the admin leaves its pages for urls.py to load, so that commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "recommender.http.middleware.health_checks",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "recommender.http.middleware.never_shared",
    "recommender.http.middleware.unavailable_when_hung",
    "recommender.http.reads.sparing_the_database",
    "recommender.http.repeats.RepeatedForms",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "recommender.http.middleware.Failures",
]

_package = Path(__file__).resolve().parent
# The wheel carries the templates inside this package; a checkout keeps them beside it.
_templates = _package / "templates" if (_package / "templates").is_dir() else _package.parent / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_templates],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "recommender.web.context.site",
                "recommender.web.provider.context",
            ],
            "builtins": ["django.templatetags.static", "recommender.web.tags", "recommender.web.cards"],
        },
    },
]

STATIC_URL = f"{SUBPATH}/static/"
WHITENOISE_USE_FINDERS = True  # No collectstatic step.
WHITENOISE_MAX_AGE = 600

# Accounts and security

AUTH_USER_MODEL = "recommender.User"
CSRF_FAILURE_VIEW = "recommender.http.errors.stale_form"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "for-you"
LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "connect-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "manifest-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_HTTPS_PROXY
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HSTS_SUBDOMAINS
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]  # Other subdomains are not ours to decide for.
SECURE_HSTS_SECONDS = 365 * 86400 if BEHIND_HTTPS_PROXY else 0
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_HTTPS_PROXY else None

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"secrets": {"()": "recsite.logs.WithoutSecrets"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["secrets"]},
        "status": {"class": "recsite.logs.ToStatusPage", "level": "ERROR", "filters": ["secrets"]},
    },
    "root": {"handlers": ["stderr", "status"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Anyone can cause these, so they must not cost a write or hide a real error.
        "django.security": {"handlers": ["stderr"], "propagate": False},
        "django.security.csrf": {"level": "WARNING"},  # Says why a form was refused.
        "huggingface_hub": {"propagate": False},  # It prints its own messages.
        "urllib3": {"level": "ERROR"},  # Its lesser messages give whole addresses, which can hold secrets.
    },
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "recommender.api.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["recommender.api.authentication.MemberRateThrottle"],
    "DEFAULT_PARSER_CLASSES": ["recommender.api.fields.Utf8JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["recommender.api.fields.QuickJSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "recommender.api.fields.Pages",
    "DEFAULT_SCHEMA_CLASS": "recommender.api.errors.Schema",
    "EXCEPTION_HANDLER": "recommender.api.errors.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "recsite",
    "DESCRIPTION": "Rate films and read personal recommendations.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "SERVERS": [{"url": PUBLIC_URL.geturl()}] if PUBLIC_URL else [],
    "ENUM_NAME_OVERRIDES": {"EventTypeEnum": "recommender.api.clients.events.TYPE_NAMES"},
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": f"{STATIC_URL}recsite/icon.svg",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}
