"""Routes as a user meets them. What each framework declares is in tests/resolution/cases."""

import random
import re
from pathlib import Path

import pytest

from cam import Cam, CamError
from tests.index.helpers import fresh
from tests.resolution.test_cases import sources

SHOP = {
    "app/main.py": """
        from fastapi import FastAPI
        from app import users
        app = FastAPI()
        app.include_router(users.router, prefix="/api")
        """,
    "app/users.py": """
        from fastapi import APIRouter
        router = APIRouter(prefix="/users")

        @router.get("/me")
        def me(): ...

        @router.get("/{key}")
        @cached
        def one(key):
            return key

        @router.delete("/{key}")
        def remove(key): ...

        class Page:
            @property
            def size(self): ...
        """,
    "push.js": """
        router.post("/push/:token", (req, res) => {
          res.send("accepted heartbeat");
        });
        """,
    "tests/test_users.py": """
        def test_remove(client):
            client.delete("/api/users/7")

        def test_me(client):
            client.get("/api/users/me")
        """,
}


def test_a_route_is_a_symbol_in_any_spelling(project):
    project.write(SHOP)
    with Cam(project.root) as cam:
        listed = [hit["name"] for hit in cam.find("/", kind="route")["hits"]]
        assert listed == ["GET /api/users/me", "GET /api/users/{key}", "DELETE /api/users/{key}", "POST /push/{token}"]
        for spelling in (
            "GET /api/users/{key}",
            "get /api/users/:id",
            "GET /api/users/<int:pk>/",
            "GET api/users/[id]",
            "GET http://localhost:8000/api/users/42?full=1",
            "app/users.py/GET /api/users/{key}",
            "app/users.py:route:GET /api/users/{key}:7",
        ):
            assert [each["path"] for each in cam.read(spelling)["handlers"]] == ["app/users.py/one"], spelling
        assert cam.ref("/api/users/me")["resolved"]["name"] == "GET /api/users/me"
        assert cam.ref("/api/users/42")["total_candidates"] == 2
        assert [hit["name"] for hit in cam.find("/push/abc")["hits"]] == ["POST /push/{token}"]
        assert cam.search("accepted heartbeat")["hits"][0]["name"] == "POST /push/{token}"
        assert [test["id"] for test in cam.impact(["remove"])["tests"]] == [
            "tests/test_users.py:function:test_remove:1"
        ]
    assert "return key" in project.run("read", "GET /api/users/1").stdout
    assert "cam find / --kind route" in project.error("read", "PUT /api/users/1")["message"]
    outline = project.run("read", "app/users.py").stdout
    for line in "GET /api/users/{key} -> one  [7]", "\n@cached def one(key)  [9-10]", "  @property def size(self)":
        assert line in outline


def test_a_handler_is_used_once_however_it_is_given(project):
    project.write({"app.js": 'function limit() {}\nfunction show() {}\napp.get("/a", limit(), show);\n'})
    with Cam(project.root) as cam:
        assert [cam.ref(name)["total"] for name in ("limit", "show")] == [1, 1]


def test_a_prefix_in_another_file_renames_routes_everywhere(project):
    project.write(SHOP)
    with Cam(project.root) as cam:
        for _ in range(2):  # A second `find` fills the cache of names.
            assert cam.find("/api/users")["total_matches"] == 3
        assert not cam.search("gateway")["hits"]
        project.write({"app/main.py": SHOP["app/main.py"].replace("/api", "/gateway")})
        assert cam.find("/gateway/users")["total_matches"] == 3
        assert "GET /gateway/users/me" in [hit["name"] for hit in cam.search("gateway")["hits"]]
        assert cam.ref("GET /gateway/users/me")["total"] == 0
        assert cam.status()["nodes"] == sum(row["type"] == "node" for row in cam.export())


@pytest.mark.parametrize("seed", range(2))
def test_a_sync_equals_a_fresh_index(project, seed):
    cases = Path(__file__).parents[1] / "resolution" / "cases"
    names = [
        "python_routers python_django_urls python_django_orm python_django_settings document_templates",
        "typescript_routers typescript_listeners typescript_next typescript_vue document_angular",
    ][seed].split()
    files = {f"{name}/{path}": text for name in names for path, text in sources(cases / f"{name}.txt").items()}
    project.write({path: text.encode() for path, text in files.items()})
    choices = random.Random(seed)
    with Cam(project.root) as cam:
        for _ in range(4):
            for path in choices.sample(sorted(files), 6):
                lines = files[path].split("\n")
                at = choices.randrange(len(lines))
                edit = choices.choice(["delete", "restore", "drop a line", "repeat a line", "reword"])
                lines[at : at + 1] = {"drop a line": [], "repeat a line": [lines[at]] * 2}.get(edit, [lines[at]])
                text = "\n".join(lines)
                project.write(
                    {
                        path: (
                            re.sub(r"""(["']/?)(\w)""", r"\1x\2", text, count=2) if edit == "reword" else text
                        ).encode()
                    }
                )
                if edit == "delete":
                    (project.root / path).unlink()
                cam.status()

            def whole(cam):
                return list(cam.export()), [cam.status()[key] for key in ("nodes", "edges")]

            assert whole(cam) == fresh(project.root, whole)


def test_a_url_may_omit_the_optional_parts_of_a_route(project):
    files = {
        "server.js": """
            const app = require("express")()
            app.get("/users/:id?", (req, res) => {})
            app.get("/files{/:name}/raw", (req, res) => {})
            app.get("/tags/:tag?", (req, res) => {})
            app.get("/tags", (req, res) => {})
            app.get("/orders/:id", (req, res) => {})
        """,
        "config/routes.rb": """
            Rails.application.routes.draw do
              get "(/:locale)/books(/page/:page)(.:format)", to: "books#index"
            end
        """,
        "routes/web.php": "<?php\nRoute::get('/posts/{post:slug?}', function () {});\n",
        "package.json": '{"dependencies": {"next": "15"}}',
        "app/docs/[[...slug]]/page.tsx": "export default function Page() {}\n",
        "urls.py": r"""
            from django.urls import re_path
            def blog(request): pass
            urlpatterns = [re_path(r"^blog/(?:page-(?P<n>\d+)/)?$", blog)]
        """,
        "test_web.py": 'def test_users(client):\n    client.get("/users")\n',
    }
    meant = {
        "/users": "GET /users/{id}",
        "/users/7": "GET /users/{id}",
        "/files/raw": "GET /files/{name}/raw",
        "/tags": "GET /tags",
        "/books": "GET /{locale}/books/page/{page}",
        "/de/books": "GET /{locale}/books/page/{page}",
        "/books/page/2": "GET /{locale}/books/page/{page}",
        "/posts": "GET /posts/{post}",
        "/docs": "GET /docs/{slug}",
        "/docs/a/b": "GET /docs/{slug}",
        "/blog/": "ANY /blog/page-{n}/",
        "/blog/page-2/": "ANY /blog/page-{n}/",
    }
    with Cam(project.write(files).root) as cam:
        for url, route in meant.items():
            assert cam.read(f"GET {url}")["path"].endswith(f"/{route}"), url
        assert "test_users" in str(cam.ref("GET /users/{id}"))
        for url in ("/orders", "/books/page"):
            with pytest.raises(CamError):
                cam.read(f"GET {url}")
