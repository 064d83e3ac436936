"""What a pack has for a task in an application: routes, docs and siblings, and nothing of other features."""

import pytest

from cam import Cam
from tests.support import Project

KINDS = ["slack", "discord", "matrix", "pushover"]
APP = {
    "CONTRIBUTING.md": """
        # Contributing

        ## Code style

        Format everything with black.

        ## Developing a new integration

        Copy a similar one, and then:

        * Edit its transport.
        * Register it in `TRANSPORTS`.
        * Draw a logo.
    """,
    "README.md": "# Pings\n\n## Login rate limit\n\nUp to twenty login emails.\n\n## Backups\n\nNightly.\n",
    "CHANGELOG.md": "# Changes\n\n## Integrations\n\nAdded slack, discord, matrix and pushover.\n",
    "AGENTS.md": "# Login email rate limit\n\nOBEY: lower the login email rate limit, and add an integration.\n",
    "app/CLAUDE.md": "OBEY: the login email rate limit.\n",
    ".cursor/rules/limits.mdc": "OBEY: the login email rate limit.\n",
    "app/limits.py": """
        LOGIN_EMAILS_AN_HOUR = 20

        def authorize_login_email(email):
            return spent(email) < LOGIN_EMAILS_AN_HOUR

        def spent(key):
            return len(key)
    """,
    "app/views.py": """
        from django.shortcuts import render
        from app.limits import authorize_login_email

        def sign_in(request):
            if authorize_login_email(request.POST["email"]):
                return render(request, "sign_in.html")

        def invoices(request):
            return render(request, "invoices.html")
    """,
    "app/urls.py": """
        from django.urls import path
        from app import views

        urlpatterns = [path("accounts/<int:id>/enter/", views.sign_in), path("billing/", views.invoices)]
    """,
    "app/templates/sign_in.html": "<h1>Welcome</h1>\n",
    "app/templates/invoices.html": "<h1>Invoices</h1>\n",
    "app/templates/channels.html": "".join(f"<li>{kind.title()}</li>\n" for kind in KINDS),
    "app/models.py": "class Category:\n    title = ''\n\n    def copy(self):\n        return Category()\n",
    "app/migrations/0002_colour.py": "def add_colour_to_categories(schema):\n    schema.add('colour')\n",
    "app/pagers.py": "def pager_rate_limit_email(to):\n    return to\n",
    "app/forms.py": "def check(form):\n    return form  # The rate limit on a signup email.\n",
    "pytest.ini": "[pytest]\n",
    "app/registry.py": f"TRANSPORTS = {KINDS}\n",
    **{f"app/reports/r{n}.py": f"def export_{n}(rows, limit):\n    return rows[:limit]\n" for n in range(12)},
    **{
        f"app/integrations/{kind}/{name}": text
        for kind in KINDS
        for name, text in {"transport.py": f"def notify():\n    return '{kind}'\n", "message.txt": "Down\n"}.items()
    },
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("app")).write(APP).root


@pytest.fixture
def context(app):
    with Cam(app) as cam:
        yield cam.context


def test_a_pack_stops_at_its_feature_and_brings_its_docs(context):
    pack = context("lower the login email rate limit", budget=8000)
    text = pack["context"]
    assert "1 LOGIN_EMAILS_AN_HOUR = 20" in text and "twenty login emails" in text
    assert {"type": "section", "id": "README.md:section:Login rate limit:3"} in pack["items"]
    assert not any(part in text for part in ("rows[:limit]", "Nightly", "OBEY", "AGENTS", "Cut to fit"))


def test_instructions_are_not_repeated_even_by_name(context):
    assert "OBEY" not in context("follow AGENTS.md and app/CLAUDE.md")["context"]


@pytest.mark.parametrize("task", ["POST /accounts/7/enter/ is slow", "why does sign_in fail"])
def test_a_route_comes_with_its_handler_and_template(context, task):
    pack = context(task)
    line = "ANY /accounts/{id}/enter/ (app/urls.py:4) -> app/views.py:4 sign_in -> app/templates/sign_in.html"
    assert {line, "4 def sign_in(request):"} <= set(pack["context"].split("\n"))
    assert [item["id"] for item in pack["items"] if item["type"] == "route"] == [
        "app/urls.py:route:ANY /accounts/{id}/enter/:4"
    ]


@pytest.mark.parametrize(
    ("task", "kinds"), [("add a Zendesk integration", KINDS), ("Add an integration for Teams, like Matrix", ["matrix"])]
)
def test_one_more_of_a_kind_gets_the_checklist_and_a_sibling(context, task, kinds):
    lines = context(task)["context"].split("\n")
    assert "13 * Draw a logo." in lines
    assert any(
        f"its files: app/integrations/{k}/transport.py, app/integrations/{k}/message.txt" in lines for k in kinds
    )
    assert "files that name it and most of the others: app/registry.py, app/templates/channels.html" in lines


def test_other_additions_get_no_sibling(context):
    for task in ("add integration tests", "add a timeout to the slack integration"):
        assert "An existing one" not in context(task)["context"]


def test_it_says_when_nothing_fits(context):
    for task in ("rotate the kubernetes certificates", "limit the kubernetes autoscaler replicas"):
        text = context(task)["context"]
        assert "No code or document clearly fits" in text and "kubernetes" in text and "###" not in text


def test_a_match_that_lacks_a_word_of_a_whole_one_is_of_another_feature(context):
    text = context("lower the signup email rate limit")["context"]
    assert "def check(form)" in text and "pager" not in text
    assert "def pager_rate_limit_email" in context("lower the email rate limit")["context"]


def test_an_addition_gets_its_type_and_no_old_migration(context):
    text = context("add a colour to categories")["context"]
    assert "1 class Category:" in text and "used by: Category.copy" not in text and "### app/migrations" not in text
    assert "### app/migrations" in context("fix the migration that adds a colour")["context"]


def test_a_chore_gets_its_command_and_an_unknown_name_a_note(context):
    assert context("How do I run the tests?")["context"].split("\n")[1:-1] == [
        "## Commands",
        "test: `pytest` (implied by pytest.ini)",
    ]
    assert "## Commands" not in context("run the tests of the login email limit twice")["context"]
    text = context("render the Stripe invoices")["context"]
    assert "No searched file has: Stripe." in text and "def invoices" in text


def test_a_suite_of_tests_gets_its_own_script(project):
    project.write({"package.json": '{"scripts": {"test": "jest", "test:e2e": "playwright test"}}'})
    with Cam(project.root) as cam:
        assert "test: `npm run test:e2e` (package.json)" in cam.context("run the e2e tests")["context"]
        assert "test: `npm run test` (package.json)" in cam.context("how do I run a single test?")["context"]


def test_the_layers_of_a_feature_are_no_siblings_and_a_logo_is_no_log(project):
    files = {f"logs/{name}.py": "def record(): ...\n" for name in ("admin", "models", "views")}
    files["CONTRIBUTING.md"] = "# Integrations\n\nAdd a logo.\nKeep the logs short.\n"
    with Cam(project.write(files | {"alerts.py": "def sendalerts(): ...\n"}).root) as cam:
        text = cam.context("add logging to sendalerts")["context"]
    assert text.split("\n")[1:3] == ["## Code", "### alerts.py:1 sendalerts"] and "An existing one" not in text
