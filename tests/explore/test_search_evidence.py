"""What `search` makes of literal text, pasted reports, the graph and git's history."""

import pytest

from cam import Cam, CamError
from tests.support import Project

MESSAGE, URL = "Payment was not accepted by the bank", "https://api.example.com/v2/charges"
FILES = {
    "shop/pay.py": f'''
        import os

        KEY = os.environ["STRIPE_SECRET_KEY"]

        def charge(card):
            post("{URL}")
            raise ValueError("{MESSAGE}")

        def accept_bank_payment(stripe, secret, key):
            """A payment that the bank accepted, with the Stripe secret key, for charges of the example API."""
    ''',
    "shop/cart.py": """
        from shop.money import to_cents

        def checkout(cart):
            return to_cents(cart)

        def total(cart):
            return sum(cart)
    """,
    "shop/money.py": "def to_cents(amount):\n    return amount * 100\n\ndef spare(amount):\n    return amount\n",
    "shop/auth.py": "def check(user): ...\n",
    "shop/threadpool.py": "def run(): ...\n",
    "shop/big.py": "def table():\n" + "    fill(1, 2, 3)\n" * 2000 + "    return TEST_STRIPE_SECRET_KEY\n",
    "shop/mail.py": "".join(f"def send_mail_{n}(mail): ...\n" for n in "abcdefghijkl"),
    "shop/queue.py": "def flush():\n    '''Send the mail that waits.'''\n",
    "tests/test_pay.py": f"def test_refusal():\n    assert error == '{MESSAGE}'\n",
    "templates/cart.html": "<h1>Cart</h1>\n<button>Save for later</button>\n<p>予定表を保存する</p>\n",
    "locales/de.json": '{"Save for later": "Merken"}\n',
    "po/fr.po": 'msgid "Save for later"\nmsgstr "Garder de côté"\n',
    "docs/errors.md": f"# Errors\n\nIt says: payment was not\naccepted by the bank.\n\n# Hosts\n\nAllow {URL}.\n",
    "CHANGELOG.md": "# 1.0\n\n- Read STRIPE_SECRET_KEY, and add money.to_cents.\n",
    ".env.example": "STRIPE_SECRET_KEY=\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Cam(Project(tmp_path_factory.mktemp("shop")).write(FILES).root) as cam:
        yield cam


def files(cam, words, **options):
    return [hit["file_path"] for hit in cam.search(words, **options)["hits"]]


def test_literal_text_finds_every_holder_first_with_its_line(shop):
    message = {"shop/pay.py": 7, "tests/test_pay.py": 2, "docs/errors.md": 3}
    label = {"templates/cart.html": 2, "locales/de.json": 1, "po/fr.po": 1}
    variable = {"shop/pay.py": 3, "shop/big.py": 2002, "CHANGELOG.md": 3, ".env.example": 1}
    for words, wanted in {
        MESSAGE: message,
        f'who raises "{MESSAGE}" on a charge': message,
        "STRIPE_SECRET_KEY": variable,
        "where is STRIPE_SECRET_KEY read?": variable,
        URL: {"shop/pay.py": 6, "docs/errors.md": 8},
        "Save for later": label,
        "'save for later'": label,
        "Garder de côté": {"po/fr.po": 2},
        "予定表": {"templates/cart.html": 3},
    }.items():
        hits = shop.search(words, limit=len(wanted))["hits"]
        assert {hit["file_path"]: hit["line"] for hit in hits} == wanted, words
        assert all(hit["text"] in FILES[hit["file_path"]] for hit in hits)
        assert all(hit["start_line"] <= hit["line"] <= hit["end_line"] for hit in hits)
    assert set(files(shop, MESSAGE, scope="tests")) == {"tests/test_pay.py"}
    assert files(shop, "STRIPE_SECRET_KEY", content="code", limit=2) == ["shop/pay.py", "shop/big.py"]


def test_a_definition_stays_ahead_of_the_text_that_names_it(shop):
    assert files(shop, "money.to_cents")[:2] == ["shop/money.py", "CHANGELOG.md"]


def test_a_trace_leads_to_its_frame_though_the_lines_have_moved(shop):
    for trace in (
        'Traceback (most recent call last):\n  File "/srv/app/shop/cart.py", line 91, in total\nTypeError',
        '  File "C:\\app\\shop\\cart.py", line 91, in total\r\nTypeError',
        "TypeError\n    at <anonymous> (/srv/shop/cart.py:7:12)",
    ):
        assert shop.search(f"It crashes\n{trace}")["hits"][0]["name"] == "total", trace


def test_a_report_may_be_long(shop):
    assert files(shop, "to_cents rounds wrongly\n" + "blah " * 3900)[0] == "shop/money.py"
    with pytest.raises(CamError, match="20,000"):
        shop.search("blah " * 4001)


def test_short_forms_and_compounds_match(shop):
    assert files(shop, "authentication") == ["shop/auth.py"]
    assert files(shop, "thread pool")[0] == "shop/threadpool.py"


def test_one_file_does_not_take_every_hit(shop):
    assert "shop/queue.py" in files(shop, "mail sending", limit=5)


def test_history_decides_between_equals_and_follows_head(project):
    project.write(dict.fromkeys(("a.py", "b.py"), "def banner(): ...\n")).git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "Start")
    project.write({"b.py": "def banner(): ...\n\n"}).git("commit", "-qam", "Widen the banner")
    with Cam(project.root) as cam:
        assert files(cam, "narrow the banner")[0] == "b.py"
        project.git("checkout", "-q", "HEAD~")
        assert files(cam, "narrow the banner")[0] == "a.py"


def test_a_report_leads_to_the_code_behind_the_function_that_it_names(open_project):
    rivals = "".join(f"def render_{n}(page):\n    return draw(page, 1)\n\n" for n in "abcdefghijkl")
    source = f"def _fit(box):\n    return box - 1\n\n{rivals}def render_table(page):\n    return _fit(page)\n"
    hits = open_project({"views.py": source}).search("render_table cuts the page\nA column is lost.", limit=3)["hits"]
    assert {"render_table", "_fit"} < {hit["name"] for hit in hits}


def test_of_too_many_catalogs_only_the_originals_are_searched(open_project, monkeypatch):
    monkeypatch.setattr("cam.code.search.documents.MAX_CATALOGS", 50)
    originals = {"locale/en/app.po", "locale/app.pot"}
    cam = open_project(dict.fromkeys([*originals, "locale/fr/app.po"], 'msgid "Save for later"\n'))
    assert set(files(cam, "Save for later")) == originals
