"""A zero that can be trusted: possible uses, mentions and `unused`, on one project of many frameworks and languages.

A line that ends in `MARK: NAME why` is a possible use of that symbol, and its only ones are the lines so marked.
"""

import re
import textwrap

import pytest

from cam import Cam
from tests.support import Project

FILES = {
    "conf/site.py": "OPEN = True\n",
    "app/models.py": '''
        from dataclasses import dataclass
        from orm import Model

        @dataclass
        class U:
            admin: bool
            never_set: int = 0
            def follow(self, other): ...
            def get(self): ...
            def __len__(self): ...  # MARK: U.__len__ special

        class V(U): ...

        class Row(Model):  # MARK: Row.clean library base
            def clean(self): ...

        class Base:
            limit = 1
            def run(self, kind):
                return self.limit, getattr(self, "visit_" + kind)  # MARK: visit_leaf built name
            def visit_leaf(self): ...

        class Child(Base):
            limit = 2  # MARK: Child.limit override

        class Converter:
            def to_url(self): ...

        class Backend:
            def sign_in(self): ...

        class Gone(Exception):
            """Like helper, but dead."""
        ''',
    "app/decks.py": """
        from orm import Model
        class Tape:
            def rewind(self): ...
        class Reel:
            def rewind(self): ...
        def play(medium):
            medium.rewind()  # MARK: Reel.rewind unresolved
            (medium or Tape()).rewind()  # MARK: Reel.rewind unresolved
        def record(out: Model):
            out.rewind()  # MARK: Reel.rewind library object
            Model().rewind()
        class Deck(Model):
            def stop(self):
                self.eject()  # MARK: TapeDeck.eject unresolved
        class TapeDeck(Deck):
            def eject(self): ...
        play(Tape()), TapeDeck().eject(), Deck().stop(), Reel(), record  # MARK: Reel.rewind object
        """,
    "app/views.py": """
        import json, requests
        from os import path
        from webkit import current_user, register, settings
        from app.models import Child, Converter, Row, U, V

        def helper(): ...
        def dur(): ...
        def send_mail(): ...
        def on_disk(): ...
        def exists(): ...
        def takes(admin, helper=None): ...

        @register.hook  # MARK: hooked decorator
        def hooked(): ...

        def main(helper, config: dict):
            settings.OPEN  # MARK: OPEN library object
            register(admin=True, role=U.x)  # MARK: U.admin keyword argument
            takes(admin=1, helper=helper)
            current_user.follow(V.x)  # MARK: U.follow library object
            requests.get("x"), config.get("y"), path.exists("z"), json.follow
            register("app.views.helper")  # MARK: helper string
            register("The helper could not get what you want")
            register("Could not run send_mail today")  # MARK: send_mail string
            register(f"{helper} {Child().run(1)}", Row)
            register(Converter, "x")  # MARK: to_url object
            register("app.models.Backend")  # MARK: sign_in object
            register("mail/page.sql")  # MARK: sql/mail/page.sql string
            register("other/page.sql")  # MARK: sql/other/page.sql string
        """,
    "templates/mail/page.html": """
        <p class="x">Your helper is here</p>
        {{ x|dur }} MARK: dur template
        <b th:text="${vet.nrOfSpecialties}"> MARK: getNrOfSpecialties template
        <heartbeat-bar></heartbeat-bar> MARK: HeartbeatBar template
        <!-- helper -->
        """,
    "sql/mail/page.sql": "",
    "sql/other/page.sql": "",
    "README.md": "Call `helper`.\n",
    "jobs.yml": "# helper runs first\nnightly: app.views:on_disk MARK: on_disk config\n",
    "Main.hs": "main = mapM_ from_haskell xs MARK: from_haskell unparsed\n",
    "native.c": "int from_haskell(void) { return 0; }\nint from_bundle(void) { return 0; }\n",
    "static/all.min.js": "from_bundle() // MARK: from_bundle unindexed\n",
    "Vet.java": """
        class Vet {
            int getNrOfSpecialties() { return 0; }
            static int cases() { return 0; }
            @Source("cases") // MARK: cases string
            void check(int cases) {}
            @Override // MARK: Vet.run decorator
            public void run() {}
            private void idle() {}
        }
        """,
    "src/lib.rs": "#[tauri::command]\nfn free_port() {}\nfn spare() {}\n"
    '#[cfg(test)]\nmod tests {\n  fn t() { f("spare") }\n}\n',
    "web/Page.tsx": """
        export default function Screen() {}
        export function HeartbeatBar() {}
        export function dead() {}
        """,
    "web/app.ts": """
        const Later = [require('./Page')] // MARK: Screen import
        invoke('free_port', Later) // MARK: free_port string
        import { day as today } from 'alias/dates' // MARK: day import
        """,
    "web/dates.ts": "export function day() {}\n",
    "static/a.js": "class Clock { tick() {} }\nwindow.Clock = Clock\nexport {}\n",
    "static/b.js": "const clock = new Clock()\nclock.tick() // MARK: tick library object\n",
    "posts.rb": """
        class Posts
          unheard_of :load_post # MARK: load_post symbol
          def load_post; end
        end
        """,
    "tests/test_views.py": "def test_it(call):\n    call('app.views.only_tested')\n",
    "shop/urls.py": "urlpatterns = []\n",
    "root/urls.py": "from django.urls import include, path\nurlpatterns = [path('', include('shop.urls'))]\n",
    "conf/settings.py": "ROOT = 'root.urls'\n",
    "app/jobs.py": "def only_tested(): ...\n",
}
MARK = re.compile(r"(?: +#| +//|) +MARK: (\S+) (.+)")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return (
        Project(tmp_path_factory.mktemp("uses")).write({path: MARK.sub("", text) for path, text in FILES.items()}).root
    )


@pytest.fixture
def cam(root):
    with Cam(root) as cam:
        yield cam


def places(rows):
    return [(row["file_path"], row["line"], row["why"]) for row in rows]


def test_each_symbol_has_the_possible_uses_that_are_marked_and_no_others(cam):
    wanted = {name: [] for name in ("U.get", "exists", "dead", "idle", "never_set")}
    for path, text in FILES.items():
        for number, line in enumerate(textwrap.dedent(text).removeprefix("\n").split("\n"), 1):
            if mark := MARK.search(line):
                wanted.setdefault(mark[1], []).append((path, number, mark[2]))
    answers = {name: cam.ref(name, possible=True) for name in wanted}
    found = {name: places(answer["possible_refs"]) for name, answer in answers.items()}
    assert found.pop("free_port")[0] == wanted.pop("free_port")[0]
    assert found == wanted
    assert all(answer["possible"] == len(answer["possible_refs"]) for answer in answers.values())


def test_comments_and_prose_are_mentions(cam):
    answer = cam.ref("helper", mentions=True)
    assert answer["mentions"] == 6
    assert sorted(row["text"][:12] for row in answer["mention_refs"]) == sorted(
        ['"""Like help', 'register("Th', '<p class="x"', "<!-- helper ", "Call `helper", "# helper run"]
    )
    pages = [cam.ref("helper", mentions=True, limit=4, offset=offset)["mention_refs"] for offset in (0, 4)]
    assert pages[0] + pages[1] == answer["mention_refs"]


def test_unused_lists_only_what_nothing_may_reach(cam):
    answer = cam.unused()
    assert {row["qualified_name"]: row["exported"] for row in answer["symbols"]} == {
        "Vet.idle": False,
        "U.never_set": True,
        "U.get": True,
        "Gone": True,
        "exists": True,
        "Posts": True,
        "dead": True,
    }
    narrow = cam.unused(kind="function", scope="app", limit=1)
    assert (narrow["total"], narrow["symbols"][0]["path"]) == (1, "app/views.py/exists")
    assert (cam.unused(limit=2)["total"], len(cam.unused(limit=2)["symbols"])) == (answer["total"], 2)


def test_without_tests_counts_what_it_leaves_out(cam):
    for name in ("only_tested", "spare"):
        assert cam.ref(name)["possible"] == 1
        answer = cam.ref(name, tests=False)
        assert (answer["possible"], answer["tests_left_out"], answer["possible_left_out"]) == (0, 0, 1)


def test_an_inherited_member_answers_to_the_subclass(cam):
    for name in ("V.admin", "app.models.V.admin", "app/models.py/V/admin"):
        assert cam.ref(name)["resolved"]["qualified_name"] == "U.admin"
    assert cam.ref("Child.limit")["resolved"]["qualified_name"] == "Child.limit"


def test_the_text_shows_the_first_possible_uses_unasked(root):
    assert Project(root).run("ref", "helper").stdout.splitlines() == [
        "helper (function, app/views.py:6) has 0 uses",
        "1 possible:",
        "app/views.py",
        '  22 main [string]: register("app.views.helper")',
        "6 mentions in comments and prose (--mentions lists them)",
    ]


def test_impact_says_what_it_could_not_follow(cam, root):
    assert [(each["file_path"], each["reason"]) for each in cam.impact(["only_tested"])["tests"]] == [
        ("tests/test_views.py", "may use only_tested")
    ]
    assert "untraced" not in cam.impact(["dead"])
    text = Project(root).run("impact", "getNrOfSpecialties").stdout
    assert "tests: cannot tell\n  not followed: 1 possible use of Vet.java/Vet/getNrOfSpecialties (template)" in text


def test_names_count_in_a_file_that_is_too_large_and_where_the_grammar_gave_up(open_project):
    large = "far_off()\n" + "# " + "x " * 2_200_000
    cam = open_project(
        {"a.py": "def far_off(): ...\ndef torn(): ...\n", "big.py": large, "b.py": "def ) torn ( ?? class\n"}
    )
    assert places(cam.ref("far_off")["first_possible"]) == [("big.py", 1, "unindexed")]
    assert [row["file_path"] for row in cam.ref("a.py/torn")["first_possible"]] == ["b.py"]
    open_project({"big.py": "", "b.py": ""})
    assert cam.unused()["total"] == 2


def test_a_template_with_a_common_name_is_not_used_wherever_that_word_stands(open_project):
    code = 'ctx = {"checks": 1}\nsay("3 checks")\nshow_template("checks")\npage = "front/checks"\n'
    cam = open_project({"web/front/checks.html": "<p>", "web/base.html": "{% if page == 'checks' %}", "a.py": code})
    answer = cam.ref("web/front/checks.html", possible=True)
    assert sorted((row["file_path"], row["line"]) for row in answer["refs"] + answer["possible_refs"]) == [
        ("a.py", 3),
        ("a.py", 4),
    ]


def test_the_shortest_call_paths(open_project):
    source = """
        class Store:
            def put(self): ...
        class Disk(Store):
            def __init__(self): flush()
            def put(self): flush()
        def flush(): ...
        def left(s: Store): s.put()
        def right(s: Store): s.put()
        def far(): left(None)
        def top(): left(None); right(None); far()
        def make(): Disk()
        def later(run): run(top)
        def blind(x): x.flush()
    """
    cam = open_project({"a.py": source})

    def paths(start, goal, **options):
        return [[row["qualified_name"] for row in path] for path in cam.ref(start, to=goal, **options)["paths"]]

    assert paths("top", "flush") == [[side, "Disk.put", "flush"] for side in ("left", "right")]
    assert paths("top", "flush", limit=1, offset=1) == [["right", "Disk.put", "flush"]]
    assert paths("make", "flush") == [["Disk", "flush"]]
    assert paths("later", "far") == [["top", "far"]]
    assert paths("later", "far", edge="calls") == []
    blind = cam.ref("blind", to="flush")
    assert (blind["total"], blind["paths"], blind["possible"]) == (0, [], 1)
    assert cam.ref("top", to="put")["status"] == "ambiguous"
