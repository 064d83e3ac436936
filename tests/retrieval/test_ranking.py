import time
from datetime import UTC, datetime

import pytest

from cam import Cam
from cam.memory.recall.dates import periods

DAY = 86_400
NOTES = {
    "backoff": "retry_with_backoff lives in src/retry.rs and caps at 30 seconds.",
    "hosting": "The docs are deployed to GitHub Pages whenever main changes.",
    "compiler": "The native module is C++ and needs clang.",
}


def found(cam, query, **options):
    return [hit["summary"] for hit in cam.recall(query, **options)]


def store(cam, notes):
    cam.add_batch({"summary": summary, "body": body} for summary, body in notes.items())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("retryWithBackoff", ["backoff"]),
        ("retries", ["backoff"]),
        ("src/retry.rs", ["backoff"]),
        ("github", ["hosting"]),
        ("How do we deploy the docs?", ["hosting"]),
        ("C++", ["compiler"]),
        ("how does backoff work", ["backoff"]),
        ("how does the retry scheduler work", ["backoff"]),
        ("how is hosting configured in this project", ["hosting"]),
        ("My train was late and the canteen ran out of soup. Which module needs clang? Cheers, mate!", ["compiler"]),
        ("My train was late and the canteen ran out of soup. Which wine suits salmon? Cheers, mate!", []),
        *[(query, ["compiler"]) for query in ("compielr", "compiller", "compler", "Compielr")],
        ("What is the best way to bake sourdough bread?", []),
        ("How many seconds does an egg take to boil in a mountain hut?", []),
        *[(query, []) for query in ("a-b", "k: v", '"x', "x OR", "NEAR(", "*", "???")],
    ],
)
def test_three_notes(cam, query, expected):
    store(cam, NOTES)
    assert found(cam, query) == expected


def test_only_slips_are_respelt(cam):
    store(cam, {"form": "a trial of the form", "walk": "the trail is steep", "keys": "pairs sorted by gender"})
    assert found(cam, "trail") == ["walk"]
    assert found(cam, "generation") == found(cam, "what about Paris") == []


def test_a_slip_is_mended_from_the_users_store_too(cam):
    store(cam, NOTES)
    cam.add("editor", "I indent with tabulators", user=True)
    assert found(cam, "tabluators") == ["editor"]


def test_a_word_that_every_memory_has_still_matches(cam):
    store(cam, {"one": "postgres is slow", "two": "postgres runs in docker, postgres 16"})
    assert sorted(found(cam, "postgres")) == ["one", "two"]


def test_the_summary_and_the_exact_form_count_for_more(cam):
    store(cam, {"caching": "notes on headers", "headers": "notes on caching", "other": "notes on caches"})
    assert found(cam, "caching") == ["caching", "headers", "other"]


def test_an_identifier_is_found_among_its_parts_and_inside_a_long_question(cam):
    store(cam, {f"n{n}": f"the pool has a max size of {n}" for n in range(40)} | {"it": "set max_pool_size with care"})
    assert found(cam, "max_pool_size")[0] == "it"
    assert found(cam, "billing cron crashed overnight complaining loudly about max_pool_size on kubernetes")[0] == "it"


def test_an_old_exact_match_beats_a_fresh_weak_one(project):
    now = time.time()
    with Cam(project.root, clock=lambda: now - 400 * DAY) as cam:
        cam.add("old", "The websocket idle timeout is 60 seconds.")
    with Cam(project.root, clock=lambda: now) as cam:
        cam.add("fresh", "The websocket timeout test is skipped.")
        assert found(cam, "websocket idle timeout") == ["old", "fresh"]


def test_many_revisions_do_not_crowd_out_other_chains(cam):
    newest = None
    for turn in range(130):
        newest = cam.add("long chain", f"flaky flaky test {turn}", supersedes=newest)["id"]
    cam.add("other", "a flaky test, among many other words that make this one the weaker match")
    assert found(cam, "flaky test") == ["long chain", "other"]


def test_the_users_store_is_scored_with_the_projects(cam):
    store(cam, {f"n{n}": f"linter rule {n}" for n in range(20)} | {"project": "the linter ignores generated protobufs"})
    cam.add("user", "I like a strict linter", user=True)
    assert found(cam, "linter generated protobufs")[0] == "project"
    assert found(cam, "strict linter")[0] == "user"


def test_the_passage_that_matched_and_the_clear_signal(cam):
    filler = "Nothing of note happened here. " * 40
    cam.add("long", f"{filler}\nThe kafka consumer commits offsets by hand.\n{filler}\nok, continue")
    ranking = cam.recall("kafka consumer offsets", explain=True)[0]["ranking"]
    assert "kafka consumer" in ranking["passage"] and len(ranking["passage"]) < 700
    assert (ranking["ranks"]["bm25"], ranking["clear"]) == (1, True)
    assert not cam.recall("ok, continue", explain=True)[0]["ranking"]["clear"]


def test_near_duplicates(cam):
    first = cam.add("database port", "Postgres listens on port 5432 in staging.")["id"]
    assert not cam.add("editor", "Tabs in Go, spaces in Python.")["similar"]
    assert [each["id"] for each in cam.add("database port", "Postgres listens on 5433 in staging.")["similar"]] == [
        first
    ]


def test_a_model_finds_meaning_and_does_not_hide_words_that_it_lacks(cam, model, monkeypatch):
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    store(cam, {"garage": "the car engine is broken", "kitchen": "onion soup recipe", "jargon": "pgbouncer restarts"})
    assert found(cam, "faulty automobile motor") == ["garage"]
    assert found(cam, "pgbouncer") == ["jargon"]
    assert found(cam, "disk") == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("过期", "zh"),
        ("缓存的过期时间是多少？", "zh"),
        ("cache expiry", "zh"),
        ("数据库迁移", "en"),
        ("デプロイ", "ja"),
        ("猫", "ja"),
        ("서버 재시작", "ko"),
        ("ошибка сборки", "ru"),
        ("ЕЛКА", "ru"),
        ("kube", "k8s"),
        ("container platform", "k8s"),
    ],
)
def test_other_languages_and_aliases(cam, configure, query, expected):
    configure('language = "any"\n[aliases]\nkubernetes = ["kube", "container platform"]')
    notes = {"zh": "缓存过期时间是十分钟", "ja": "猫が本番にデプロイする", "ko": "서버를 매일 재시작합니다"}
    notes |= {"ru": "Ошибки при сборке ёлки", "en": "Run the database migrations first", "k8s": "We run Kubernetes"}
    store(cam, notes)
    assert found(cam, query) == [expected]


def test_a_named_date_lifts_the_memories_of_that_day(cam):
    for day in ("01", "08", "20"):
        cam.add(f"day {day[::-1]}x", "shipped a fix", at=f"2026-04-{day}T12:00:00Z")
    times = {"now": "2026-04-21T12:00:00Z", "timezone": "UTC"}
    assert found(cam, "What was shipped on April 8th?", **times)[0] == "day 80x"
    assert found(cam, "what happened yesterday", **times) == ["day 02x"]
    assert found(cam, "Which violin did I buy yesterday for the orchestra?", **times) == []


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("on 2026-04-08", "2026-04-08 2026-04-08"),
        ("April 8th, 2025", "2025-04-08 2025-04-08"),
        ("the 3rd of Dec", "2025-12-03 2025-12-03"),
        ("in December", "2025-12-01 2025-12-31"),
        ("May 2023", "2023-05-01 2023-05-31"),
        ("in 2024", "2024-01-01 2024-12-31"),
        ("3 days ago", "2026-04-12 2026-04-12"),
        ("two weeks ago", "2026-03-30 2026-04-03"),
        ("last Wednesday", "2026-04-08 2026-04-08"),
        ("last weekend", "2026-04-11 2026-04-12"),
        ("this month", "2026-04-01 2026-04-15"),
        ("the past two weeks", "2026-04-01 2026-04-15"),
        ("it may march on", ""),
        ("February 30th or 0000-00-00", ""),
    ],
)
def test_dates(words, days):
    wednesday = datetime(2026, 4, 15, 9, tzinfo=UTC).timestamp()
    moments = [moment for period in periods(words, wednesday, UTC) for moment in (period.start, period.stop - 1)]
    assert " ".join(datetime.fromtimestamp(moment, UTC).date().isoformat() for moment in moments) == days
