"""What the assessment knows about frameworks and libraries. Supporting another one starts with a row here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Framework:
    """Each list is a string of names. A dotted name stands for everything below it too."""

    model_bases: str = ""
    model_markers: str = ""
    """Class attributes that make a class a model."""
    managers: str = ""
    """Attributes of a model that start a query."""
    queries: str = ""
    """Functions that read the model given as their first argument."""
    writes: Mapping[str, str] = field(default_factory=dict)
    """Methods of a row or a query, and functions given one, with what they do to it."""
    model_signals: Mapping[str, str] = field(default_factory=dict)
    """Each signal with the kind of write that sends it."""
    receivers: str = ""
    transactions: str = ""
    row_locks: str = ""
    caches: str = ""
    tasks: str = ""
    task_options: str = ""
    enqueuers: str = ""
    commands: str = ""
    view_bases: str = ""
    mounts: str = ""
    """Functions that put a group of routes under a prefix."""
    handlers: Mapping[str, str] = field(default_factory=dict)
    """The HTTP methods that a view's method, base class or decorator stands for."""
    dispatchers: str = ""
    """Methods that run before any handler of a view, and so can turn a request away."""
    guard_attributes: str = ""
    guard_mixins: str = ""
    dependencies: str = ""
    non_guards: str = ""
    """Decorators of a view that let every request through."""
    domains: Mapping[str, str] = field(default_factory=dict)


_VERBS = {verb: verb.upper() for verb in ("get", "post", "put", "patch", "delete")}

DJANGO = Framework(
    model_bases="django.db.models.Model django.db.models.base.Model django.contrib.gis.db.models.Model "
    "django.contrib.auth.models django.contrib.auth.base_user.AbstractBaseUser",
    managers="objects _default_manager _base_manager",
    queries="get_object_or_404 get_list_or_404",
    writes={"save": "saved", "update": "updated", "delete": "deleted", "bulk_update": "updated"}
    | {"create": "created", "bulk_create": "created", "get_or_create": "created", "update_or_create": "saved"},
    model_signals={"pre_save": "save", "post_save": "save", "pre_delete": "delete", "post_delete": "delete"},
    receivers="receiver connect",
    transactions="atomic",
    row_locks="select_for_update",
    caches="cache_page",
    commands="django.core.management",
    mounts="include",
    view_bases="django.views django.contrib.auth.views",
    handlers=_VERBS
    | {"require_GET": "GET", "require_safe": "GET", "require_POST": "POST", "form_valid": "POST"}
    | dict.fromkeys(("TemplateView", "ListView", "DetailView"), "GET")
    | dict.fromkeys(("FormView", "CreateView", "UpdateView", "DeleteView"), "GET POST"),
    dispatchers="dispatch test_func has_permission",
    guard_attributes="permission_required",
    guard_mixins="LoginRequiredMixin PermissionRequiredMixin UserPassesTestMixin",
    non_guards="cache_control never_cache sensitive_post_parameters sensitive_variables "
    "csrf_exempt login_not_required require_http_methods xframe_options_exempt",
    domains={
        "frontend": "django.template django.shortcuts.render django.forms.widgets",
        "db": "django.db",
        "auth": "django.contrib.auth.authenticate django.contrib.auth.login django.contrib.auth.logout "
        "django.contrib.auth.hashers django.contrib.auth.backends django.contrib.auth.tokens",
        "integrations": "django.core.mail django.core.files.storage storages",
    },
)

REST_FRAMEWORK = Framework(
    view_bases="rest_framework.views rest_framework.generics rest_framework.viewsets",
    handlers={"list": "GET", "retrieve": "GET", "create": "POST", "update": "PUT", "partial_update": "PATCH"}
    | {"destroy": "DELETE", "perform_create": "POST", "perform_update": "PUT PATCH", "perform_destroy": "DELETE"}
    | dict.fromkeys(("ListAPIView", "RetrieveAPIView", "ReadOnlyModelViewSet", "ListModelMixin"), "GET")
    | {"RetrieveModelMixin": "GET", "CreateModelMixin": "POST", "CreateAPIView": "POST"}
    | {"UpdateModelMixin": "PUT PATCH", "UpdateAPIView": "PUT PATCH", "ListCreateAPIView": "GET POST"}
    | {"DestroyModelMixin": "DELETE", "DestroyAPIView": "DELETE", "RetrieveDestroyAPIView": "GET DELETE"}
    | {"RetrieveUpdateAPIView": "GET PUT PATCH", "RetrieveUpdateDestroyAPIView": "GET PUT PATCH DELETE"}
    | {"ModelViewSet": "GET POST PUT PATCH DELETE"},
    dispatchers="initial check_permissions get_permissions",
    guard_attributes="permission_classes authentication_classes throttle_classes",
    non_guards="api_view action renderer_classes parser_classes extend_schema swagger_auto_schema",
    domains={"auth": "rest_framework.authentication rest_framework.permissions.BasePermission"},
)

FLASK = Framework(
    receivers="connect_via",
    caches="cached memoize",
    mounts="register_blueprint",
    view_bases="flask.views flask_restful.Resource flask_restx.Resource",
    dispatchers="dispatch_request",
    guard_attributes="decorators method_decorators",
    non_guards="route",
    domains={
        "frontend": "flask.render_template flask.render_template_string flask_themes2 jinja2",
        "auth": "flask_login.login_user flask_login.logout_user flask_jwt_extended.create_access_token "
        "werkzeug.security",
        "integrations": "flask_mail",
    },
)

FASTAPI = Framework(
    mounts="include_router",
    dependencies="Depends Security",
    non_guards="api_route websocket",
    domains={"frontend": "fastapi.templating starlette.templating", "auth": "fastapi.security"},
)

SQLALCHEMY = Framework(
    model_bases="flask_sqlalchemy.model.Model sqlalchemy.orm.DeclarativeBase",
    model_markers="__tablename__ __table__",
    managers="query",
    queries="select query get get_one get_or_404",
    writes={"add": "added to the session", "add_all": "added to the session", "merge": "merged", "insert": "inserted"},
    model_signals=dict.fromkeys(("before_insert", "after_insert", "before_update", "after_update"), "save")
    | dict.fromkeys(("before_delete", "after_delete"), "delete"),
    receivers="listens_for listen",
    transactions="begin begin_nested",
    row_locks="with_for_update",
    domains={"db": "sqlalchemy sqlmodel flask_sqlalchemy alembic"},
)

CELERY = Framework(
    tasks="task shared_task periodic_task",
    task_options="max_retries autoretry_for retry_backoff retry_kwargs default_retry_delay acks_late rate_limit "
    "time_limit soft_time_limit countdown eta expires",
    enqueuers="delay apply_async delay_on_commit apply_async_on_commit send_task",
    domains={"integrations": "celery kombu"},
)

LIBRARIES = Framework(
    caches="cache lru_cache alru_cache cached_property cachedmethod",
    commands="click typer",
    domains={
        "frontend": "tkinter PyQt5 PyQt6 PySide2 PySide6 wx kivy streamlit gradio dash nicegui textual mako",
        "db": "sqlite3 psycopg psycopg2 asyncpg pymysql MySQLdb pymongo motor peewee tortoise",
        "auth": "jwt jose passlib bcrypt argon2 authlib oauthlib pyotp fido2 ldap ldap3 pwdlib",
        "integrations": "requests requests_oauthlib httpx aiohttp.ClientSession urllib.request urllib3 http.client "
        "grpc smtplib sendgrid twilio slack_sdk stripe braintree paypalrestsdk boto3 botocore google.cloud "
        "azure minio paramiko pika kafka confluent_kafka redis rq dramatiq elasticsearch",
    },
)

FRAMEWORKS = (DJANGO, REST_FRAMEWORK, FLASK, FASTAPI, SQLALCHEMY, CELERY, LIBRARIES)


@cache
def names(column: str) -> frozenset[str]:
    """One list of names, from all frameworks together."""
    return frozenset(name for framework in FRAMEWORKS for name in getattr(framework, column).split())


@cache
def meanings(column: str) -> dict[str, str]:
    """One mapping, from all frameworks together."""
    return {name: meaning for framework in FRAMEWORKS for name, meaning in getattr(framework, column).items()}


@cache
def library_domains() -> dict[str, str]:
    rows = (row for framework in FRAMEWORKS for row in framework.domains.items())
    return {library: domain for domain, libraries in rows for library in libraries.split()}


def prefixes(dotted: str) -> list[str]:
    """`a.b.c`, `a.b` and `a`."""
    parts = dotted.split(".")
    return [".".join(parts[:end]) for end in range(len(parts), 0, -1)]


def is_listed(dotted: str, column: str) -> bool:
    return not names(column).isdisjoint(prefixes(dotted))
