"""The route table: whole paths, methods, names, views and guards, and what it does not know."""

from textwrap import dedent

import pytest

from impact_lint.index.routes import route_table


def table(repo, files):
    def rows(index):
        def row(route):
            view = route.view and index.dotted(route.view).split(".", 2)[-1]
            words = [",".join(route.methods) or "*", route.pattern, route.name or "-", view or "-"]
            return (
                " ".join(words)
                + (f":{route.action}" if route.action else "")
                + "".join(f" [{guard}]" for guard in route.guards)
            )

        return tuple(sorted(map(row, routes)) for routes in route_table(index))

    return repo.write({"shop/__init__.py": ""} | files).project().ask(rows)


VIEWS = """
    from django.contrib.auth.decorators import login_required
    from django.views import View
    from django.views.decorators.http import require_http_methods

    @login_required
    @require_http_methods(["GET", "POST"])
    def pause(request): ...

    def home(request): ...

    class Cart(View):
        def get(self, request): ...
"""
DJANGO = {"shop/settings.py": "ROOT_URLCONF = 'shop.urls'\nBASE = 'base/'\n", "shop/views.py": VIEWS}
IMPORTS = "from django.conf import settings\nfrom django.urls import include, path, re_path\nfrom shop import views\n"
PAUSE = "GET,POST {} {} pause [login_required]"


@pytest.mark.parametrize(
    ("urls", "expected"),
    [
        (
            "api = [path('p', views.pause)]\nurlpatterns = [path('v1/', include(api)), path('v2/', include(api))]",
            [PAUSE.format("/v1/p", "-"), PAUSE.format("/v2/p", "-")],
        ),
        (
            "urlpatterns = [path('a/', include('shop.inner')), path('b/', include('shop.inner', namespace='b'))]",
            ["* /a/h inner:home home", "* /b/h b:home home"],
        ),
        ("from shop.inner import *\nurlpatterns += [path('x', views.home)]", ["* /h home home", "* /x - home"]),
        ("from shop import inner\nurlpatterns = [*inner.urlpatterns]", ["* /h home home"]),
        ("urlpatterns = [re_path(r'^r/(?P<rest>.*)$', views.Cart.as_view())]", ["GET /r/(?P<rest>.*) - Cart:get"]),
        ("urlpatterns = [path(settings.BASE + 'x', views.home)]", ["* /base/x - home"]),
        (
            "urlpatterns = [path(f'{n}/', view, name=n) for n, view in (('a', views.home), ('b', views.pause))]",
            ["* /a/ a home", PAUSE.format("/b/", "b")],
        ),
        (
            "urlpatterns = []\nfor word in ['a', 'b']:\n    urlpatterns.append(path(word, views.home, name=word))",
            ["* /a a home", "* /b b home"],
        ),
        (
            "def page(name, view):\n    return path(f'pages/{name}/', guard(view), name=name)\n"
            "def guard(view):\n    return view\nurlpatterns = [page('a', views.home)]",
            ["* /pages/a/ a home [guard]"],
        ),
        (
            "urlpatterns = [path('a', views.home, name='a')]\n"
            "urlpatterns = [path('in/', include((urlpatterns, 'ns')))]",
            ["* /in/a ns:a home"],
        ),
        ("OFF = False\nurlpatterns = []\nif OFF:\n    urlpatterns += [path('x', views.home)]", []),
        (
            "from django.contrib import admin\n"
            "urlpatterns = [path('admin/', admin.site.urls), path('a/', include('allauth.urls'))]",
            [],
        ),
    ],
)
def test_django(repo, urls, expected):
    inner = f"{IMPORTS}app_name = 'inner'\nurlpatterns = [path('h', views.home, name='home')]\n"
    has_inner = "inner" in urls
    assert table(repo, DJANGO | {"shop/urls.py": IMPORTS + urls, "shop/inner.py": inner * has_inner}) == (expected, [])


def test_routes_that_are_built_at_run_time_are_unknown_and_asked_about(repo):
    urls = """
        REGISTRY = {}
        def model_urls(name):
            found = []
            for entry in REGISTRY[name]:
                found.append(path(entry["path"] or "", entry["view"].as_view(), name=name))
            return found
        urlpatterns = [path("carts/", include(model_urls("cart")))]
    """.replace("\n        ", "\n")
    assert table(repo, DJANGO | {"shop/urls.py": IMPORTS + urls}) == ([], ["* /carts/* - -"])
    plan = repo.project().plan(["shop.views.Cart.get"])
    assert [route for one in plan.subsystems for route in one.routes] == []
    assert any("built at run time, and are unknown" in question.text for question in plan.questions)


def test_a_conditional_route_says_so_and_an_unmounted_one_has_no_known_start(repo):
    urls = "urlpatterns = []\nif settings.DEBUG:\n    urlpatterns += [path('debug', views.home)]\n"
    lost = "urlpatterns = [path('lost', views.home)]"
    repo.write({"shop/__init__.py": "", "shop/urls.py": IMPORTS + urls, "shop/lost.py": IMPORTS + lost} | DJANGO)
    routes = [route for one in repo.project().plan(["shop.views.home"]).subsystems for route in one.routes]
    assert [(route.pattern, route.condition) for route in routes] == [(".../lost", ""), ("/debug", "settings.DEBUG")]


def test_rest_framework(repo):
    api = """
        from rest_framework import mixins, viewsets
        from rest_framework.decorators import action
        from rest_framework.permissions import AllowAny, IsAdminUser
        from shop.models import Book

        class Books(mixins.ListModelMixin, viewsets.GenericViewSet):
            queryset = Book.objects.filter(author=Other.objects.first())
            lookup_field = "isbn"
            permission_classes = [IsAdminUser]

            def destroy(self, request): ...

            @action(methods=["post"], detail=True, url_path="lend-out", permission_classes=[AllowAny])
            def lend_out(self, request): ...

            @lend_out.mapping.delete
            def take_back(self, request): ...
    """
    urls = """
        from rest_framework.routers import SimpleRouter
        from shop.api import Books

        class Router(SimpleRouter):
            def __init__(self):
                super().__init__(trailing_slash=False)

        router = Router()
        router.register("books", Books)
        urlpatterns = [path("api/", include((router.urls, "v1"))), path("all", Books.as_view({"get": "list"}))]
    """.replace("\n        ", "\n")
    files = {"shop/api.py": api, "shop/models.py": "class Book: ...", "shop/urls.py": IMPORTS + urls}
    assert table(repo, DJANGO | files) == (
        [
            "DELETE /api/books/(?P<isbn>[^/.]+) v1:book-detail Books:destroy [IsAdminUser]",
            "DELETE /api/books/(?P<isbn>[^/.]+)/lend-out v1:book-lend-out Books:take_back [AllowAny]",
            "GET /all - Books:list [IsAdminUser]",
            "GET /api/books v1:book-list Books:list [IsAdminUser]",
            "POST /api/books/(?P<isbn>[^/.]+)/lend-out v1:book-lend-out Books:lend_out [AllowAny]",
        ],
        [],
    )


def test_flask(repo):
    app = """
        from flask import Blueprint, Flask
        from flask.views import MethodView
        from flask_login import login_required

        pages = Blueprint("pages", __name__, url_prefix="/own")
        inner = Blueprint("inner", __name__, url_prefix="/in/")
        pages.register_blueprint(inner)

        def add_view(blueprint, rules, view, **options):
            for rule in rules:
                blueprint.add_url_rule(rule, view_func=view, **options)

        def api(rule):
            return inner.post("/api" + rule)

        def page(rule):
            def register(function):
                pages.add_url_rule(rule, function.__name__ + "_page", function)
                return function
            return register

        class Item(MethodView):
            decorators = [login_required]
            def get(self): ...
            def put(self): ...

        add_view(pages, ["/i", "/i/<int:id>"], Item.as_view("item"), methods=["GET"])

        @api("/pay")
        @login_required
        def pay(): ...

        @login_required
        @page("/open")
        def unguarded(): ...

        def create_app():
            app = Flask(__name__)
            app.register_blueprint(pages, url_prefix=app.config["SHOP"])

            @app.route("/", methods=("GET", "POST"))
            def index(): ...

            return app
    """
    assert table(repo, {"shop/app.py": app, "shop/config.py": "class Config:\n    SHOP = '/shop'\n"}) == (
        [
            "GET /shop/i pages.item Item:get [login_required]",
            "GET /shop/i/<int:id> pages.item Item:get [login_required]",
            "GET /shop/open pages.unguarded_page unguarded",
            "GET,POST / index create_app",
            "POST /shop/in/api/pay pages.inner.pay pay [login_required]",
        ],
        [],
    )


def test_fastapi(repo):
    base = """
        from fastapi import APIRouter, Depends

        def admin(): ...
        def user(): ...

        class AdminRouter(APIRouter):
            def __init__(self, prefix="", **options):
                super().__init__(prefix="/admin" + prefix, dependencies=[Depends(admin)], **options)

        class Controller:
            who = Depends(user)

        router = AdminRouter("/items")
    """
    app = """
        from fastapi import FastAPI
        from fastapi_utils.cbv import cbv
        from shop.base import *

        @cbv(router)
        class Items(Controller):
            @router.get("/{id}")
            def one(self, id): ...

        class Health:
            def __init__(self, prefix):
                self.router = APIRouter(prefix=prefix)
                self.router.add_api_route("/ping", self.ping, methods=["HEAD"])

            def ping(self): ...

        app, inner = FastAPI(), FastAPI()
        for version in (1, 2):
            app.include_router(router, prefix=f"/v{version}")
        inner.include_router(Health("/health").router)
        app.mount("/inner", inner, name="inner")

        @app.websocket("/live")
        async def live(): ...
    """
    assert table(repo, {"shop/base.py": base, "shop/app.py": app}) == (
        [
            "GET /v1/admin/items/{id} one Items.one [Depends(admin)] [Depends(user)]",
            "GET /v2/admin/items/{id} one Items.one [Depends(admin)] [Depends(user)]",
            "HEAD /inner/health/ping inner:ping Health.ping",
            "WEBSOCKET /live live live",
        ],
        [],
    )


def test_starlette(repo):
    app = """
        from starlette.applications import Starlette
        from starlette.authentication import requires
        from starlette.endpoints import HTTPEndpoint
        from starlette.routing import Mount, Route, Router

        @requires("authenticated")
        def me(request): ...

        class Note(HTTPEndpoint):
            def post(self, request): ...

        routes = [
            Mount("/users", routes=[Route("/me", me)], name="users"),
            Mount("/notes/", app=Router([Route("/", Note, name="note")])),
        ]
        app = Starlette(routes=routes)
    """
    assert table(repo, {"shop/app.py": app}) == (
        ["GET /users/me users:me me [requires('authenticated')]", "POST /notes/ note Note:post"],
        [],
    )


def test_the_stored_table_follows_an_edit_that_changes_no_edge(repo):
    files = DJANGO | {"shop/urls.py": f"{IMPORTS}urlpatterns = [path(settings.BASE, views.home)]"}
    assert table(repo, files) == (["* /base/ - home"], [])
    edited = {"shop/settings.py": DJANGO["shop/settings.py"].replace("base/", "{other}")}
    assert table(repo, edited) == (["* /{other} - home"], [])


FASTAPI = "from fastapi import APIRouter, Depends, FastAPI\napp = FastAPI()\n"
FLASK = "from flask import Flask\nfrom werkzeug.middleware.dispatcher import DispatcherMiddleware\napp = Flask('a')\n"
ORDINARY = {
    "a name that is bound twice": (
        FASTAPI,
        """
        router = APIRouter(prefix="/users")
        @router.get("/me")
        def me(): ...
        app.include_router(router)
        router = APIRouter(prefix="/items")
        @router.get("/all")
        def every(): ...
        app.include_router(router)
        """,
        ["GET /items/all every every", "GET /users/me me me"],
    ),
    "a mounted application has guards of its own": (
        FASTAPI,
        """
        def auth(): ...
        top = FastAPI(dependencies=[Depends(auth)])
        @app.get("/open")
        def page(): ...
        top.mount("/sub", app)
        """,
        ["GET /sub/open page page"],
    ),
    "a router for each round of a loop": (
        FASTAPI,
        """
        def crud(name, writable=False):
            router = APIRouter(prefix=f"/{name}")
            @router.get("/")
            def read(): ...
            if writable:
                @router.post("/")
                def write(): ...
            return router
        for name, prefix in [("c", "/p"), ("d", "/q")]:
            app.include_router(crud(name), prefix=prefix)
        """,
        ["GET /p/c/ read crud", "GET /q/d/ read crud"],
    ),
    "a dispatcher": (
        FLASK,
        """
        admin = Flask("b")
        @admin.route("/x")
        def x(): ...
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/admin": admin})
        """,
        ["GET /admin/x x x"],
    ),
    "a prefix that a deployment may add": (
        FLASK,
        """
        import os
        @app.route("/x")
        def x(): ...
        if "ROOT" in os.environ:
            app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {os.environ["ROOT"]: app})
        """,
        ["GET /x x x"],
    ),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_ways_to_put_an_application_together(repo, form):
    start, source, expected = ORDINARY[form]
    assert table(repo, {"shop/app.py": start + dedent(source)}) == (expected, [])


def test_a_prefix_that_takes_too_much_work_hides_nothing_below_it(repo):
    settings = "ROOT_URLCONF = 'shop.urls'\ndef grow(x):\n    return grow(x) + grow(x) if x else ''\nBASE = grow(X)\n"
    urls = f"{IMPORTS}urlpatterns = [path(settings.BASE, include([path('a/', views.home)]))]"
    rows = table(repo, DJANGO | {"shop/settings.py": settings, "shop/urls.py": urls})
    assert [row.endswith("a/ - home") for some in rows for row in some] == [True]


def test_a_query_set_that_is_made_by_hand_gives_no_route_name(repo):
    urls = """
        from django.db.models import QuerySet
        from rest_framework import routers, viewsets

        class Users(viewsets.ReadOnlyModelViewSet):
            queryset = QuerySet(model=User).all()

        router = routers.SimpleRouter()
        router.register("users", Users)
        urlpatterns = router.urls
    """
    known, unknown = table(repo, DJANGO | {"shop/urls.py": urls})
    assert (known, [row.split()[2] for row in unknown]) == ([], ["*-list", "*-detail"])
