"""The tests that `impact` names, and where its list of files stops."""

import pytest

from cam import Cam
from tests.support import Project

FILES = {
    "lib/chain.py": "def step0(): ...\n" + "".join(f"def step{n + 1}(): step{n}()\n" for n in range(30)),
    "tests/test_far.py": "from lib.chain import step30\ndef test_far(): step30()\n",
    "tests/test_close.py": "from lib.chain import step0\ndef test_close(): step0()\n",
    "lib/money.py": """
        def check(): ...
        def rounded(): ...
        class Money:
            def __init__(self): check()
            def __add__(self, other): ...
            @property
            def cents(self): return rounded()
        class Euro(Money): ...
    """,
    "tests/test_money.py": """
        from lib.money import Euro
        def test_sum(): Euro() + Euro()
        def test_cents(): Euro().cents
    """,
    "lib/store.py": "def connect(): ...\ndef migrate(): ...\ndef wipe(): ...\ndef seed(): ...\ndef unused(): ...\n",
    "tests/db/conftest.py": """
        import pytest
        from lib import store
        @pytest.fixture
        def link(): store.connect()
        @pytest.fixture(name="db")
        def make_db(link): store.migrate()
        @pytest.fixture(autouse=True)
        def clean(): store.wipe()
    """,
    "tests/db/test_rows.py": """
        import pytest
        def test_asks(db): ...
        @pytest.mark.usefixtures("link")
        def test_marked(): ...
        def test_plain(): ...
    """,
    "tests/test_elsewhere.py": "def test_other_db(db): ...\n",
    "tests/test_seeded.py": """
        import unittest
        from lib.store import seed
        class SeededTest(unittest.TestCase):
            def setUp(self): seed()
            def test_one(self): ...
    """,
    "lib/shapes.py": """
        class Shape:
            def draw(self): ...
        class Circle(Shape):
            def draw(self): ...
        class Square(Shape):
            def draw(self): ...
        def paint(shape: Shape): shape.draw()
        class Printer:
            def show(self, kind): getattr(self, "show_" + kind)()
            def show_text(self): ...
    """,
    "tests/test_round.py": "from lib.shapes import Circle, paint\ndef test_round(): paint(Circle())\n",
    "tests/test_angular.py": "from lib.shapes import Square, paint\ndef test_angular(): paint(Square())\n",
    "tests/test_output.py": "from lib.shapes import Printer\ndef test_output(): Printer().show('a')\n",
    "lib/filesize.py": "def decimal_size(size): ...\n",
    "lib/progress.py": "from lib.filesize import decimal_size\ndef column(): decimal_size(1)\n",
    "tests/test_filesize.py": "from lib import filesize\ndef test_it(): filesize.decimal_size(1)\n",
    "tests/test_worded.py": "def test_decimal_point_and_font_size(): ...\n",
    "go.mod": "module x.io/p\n",
    "api/api.go": """
        package api
        type Store interface{ Drop(id int) }
        type API struct{ DB Store }
        func (a *API) Delete(id int) {
            if id < 0 {
                return
            }
            if id > 0 {
                a.DB.Drop(id)
            }
        }
    """,
    "api/api_test.go": "package api\nfunc TestDelete() { (&API{}).Delete(1) }\n",
    "db/db.go": "package db\ntype Sql struct{}\nfunc (s *Sql) Drop(id int) {}\n",
    "db/db_test.go": "package db\nfunc TestDrop() { (&Sql{}).Drop(1) }\n",
    "package.json": '{"devDependencies": {"jest": "29"}}',
    "app/[id]/(g)/u.js": "export function greet() {}\n",
    "app/[id]/(g)/u.test.js": 'import {greet} from "./u"; test("x", () => greet());\n',
    "web/server.js": 'app.get("/a/b", (req, res) => {});\n',
    "lib/core.py": "def everywhere(): ...\n",
    **{f"tests/many/test_{n}.py": "from lib.core import *\ndef test(): everywhere()\n" for n in range(12)},
}


@pytest.fixture(scope="module")
def cam(tmp_path_factory):
    with Cam(Project(tmp_path_factory.mktemp("reach")).write(FILES).root) as opened:
        yield opened


def named(answer):
    return [test["id"].split(":")[1 if test["id"].startswith("file:") else 2] for test in answer["tests"]]


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [
        ("step0", ["test_close", "test_far"]),
        ("check", ["test_sum", "test_cents"]),
        ("rounded", ["test_cents"]),
        ("Money.__add__", ["test_sum"]),
        ("connect", ["test_marked", "test_asks"]),
        ("migrate", ["test_asks"]),
        ("wipe", ["tests/db/test_rows.py"]),
        ("seed", ["SeededTest"]),
        ("Circle.draw", ["test_round"]),
        ("show_text", ["test_output"]),
        ("Sql.Drop", ["TestDrop", "TestDelete"]),
        ("unused", []),
    ],
)
def test_the_tests_that_run_a_symbol_nearest_first(cam, symbol, tests):
    assert named(cam.impact([symbol])) == tests


def test_an_application_is_followed_through_its_framework(open_project):
    client = "from django.test import TestCase\nclass T(TestCase):\n    def test_{0}(self): self.client.post('/{0}/')\n"
    cam = open_project(
        {
            "shop/settings.py": "ROOT_URLCONF = 'shop.urls'\n",
            "shop/urls.py": """
                from django.urls import path
                from shop import views
                urlpatterns = [path("join/", views.join, name="join"), path("home/", views.home)]
            """,
            "shop/views.py": """
                from django import forms
                from django.shortcuts import render
                def throttle(): ...
                class JoinForm(forms.Form):
                    def clean_email(self): throttle()
                def join(request): JoinForm(request.POST).is_valid()
                def home(request): return render(request, "home.html")
            """,
            "templates/home.html": "<a href=\"{% url 'join' %}\">Join</a>\n",
            "tests/test_post.py": client.format("join"),
            "tests/test_page.py": client.format("home"),
        }
    )
    assert "templates/home.html" in [ref["file_path"] for ref in cam.ref("/join/")["refs"]]
    for symbol in ("shop/views.py/join", "throttle"):
        assert cam.impact([symbol])["test_command"] == "python -m pytest tests/test_post.py"


def test_a_plug_in_is_tested_by_its_own_package_first(open_project):
    files = {"base.py": "class Base:\n    def run(self): ...\ndef start(plugin: Base): plugin.run()\n"}
    for name in ("mail", "sms"):
        files[f"{name}/plugin.py"] = f"from base import Base\nclass By{name}(Base):\n    def run(self): ...\n"
        files[f"{name}/test_start.py"] = "from base import start\ndef test_start(loaded): start(loaded)\n"
    cam = open_project(files)
    for name in ("mail", "sms"):
        assert cam.impact([f"By{name}.run"])["tests"][0]["file_path"] == f"{name}/test_start.py"


def test_a_base_class_of_tests_is_not_run_by_itself(open_project):
    cam = open_project(
        {
            "app/seeds.py": "def seed(): ...\n",
            "app/test.py": "from app.seeds import seed\nclass BaseTest:\n    def setUp(self): seed()\n",
            "app/test_a.py": "from app.test import BaseTest\nclass TestA(BaseTest):\n    def test_a(self): ...\n",
        }
    )
    assert cam.impact(["seed"])["test_command"] == "python -m pytest app/test_a.py"


def test_a_guess_is_worded_as_one(cam):
    assert cam.impact(["check"])["tests"][0]["reason"] == "reaches check through Money.__init__"
    assert cam.impact(["Money.__add__"])["tests"][0]["reason"] == "may reach Money.__add__ through Euro"


def test_files_stop_where_the_evidence_does_unless_a_limit_is_given(cam):
    answer, filled = cam.impact(["lib/filesize.py"]), cam.impact(["lib/filesize.py"], limit=20)
    assert {file["path"] for file in answer["files"]} == {"tests/test_filesize.py", "lib/progress.py"}
    assert answer["files"][0]["score"] > 0.3
    assert "tests/test_worded.py" in [file["path"] for file in filled["files"]]
    assert answer["test_command"] == filled["test_command"] == "python -m pytest tests/test_filesize.py"
    project = Project(cam.root)
    assert project.json("impact", "lib/filesize.py") == answer
    assert project.json("impact", "lib/filesize.py", "--limit", "20") == filled


def test_the_command_runs_the_tests_that_are_not_listed(cam):
    answer, limited = cam.impact(["everywhere"]), cam.impact(["everywhere"], limit=2)
    assert (len(answer["tests"]), answer["total_tests"], answer["test_command"].count("tests/many")) == (10, 12, 12)
    assert limited["test_command"].count("tests/many") == 2


def test_jest_is_given_paths_and_not_patterns(cam):
    assert cam.impact(["greet"])["test_command"] == "npx jest --runTestsByPath 'app/[id]/(g)/u.test.js'"


def test_a_route_can_change(cam):
    assert cam.impact(["web/server.js"])["tests"] == cam.impact(["GET /a/b"])["tests"] == []


def test_the_answer_does_not_depend_on_the_edits_that_the_graph_has_seen(open_project, tmp_path):
    one, two = (f"def test_{name}(): {name}()\n" for name in ("one", "two"))
    files = {"m.py": "def f(): ...\ndef one(): f()\ndef two(): f()\n", "test_m.py": "from m import *\n" + two}
    open_project(files).impact(["f"])
    files["test_m.py"] = "from m import *\n" + one + two
    edited = open_project(files).impact(["f"])
    (tmp_path / "fresh").mkdir()
    with Cam(Project(tmp_path / "fresh").write(files).root) as fresh:
        assert edited == fresh.impact(["f"])
    assert named(edited) == ["test_one", "test_two"]
