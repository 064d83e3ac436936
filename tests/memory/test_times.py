"""Times, through `add --at`."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cam import CamError
from cam.memory.model import times
from tests.memory.helpers import START


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("text", "zone", "now", "expected"),
    [
        ("2026-03-01T09:30:00Z", "Asia/Tokyo", None, "2026-03-01T09:30Z"),
        ("2026-03-01t09:30:00.000z", None, None, "2026-03-01T09:30Z"),
        ("2026-03-01 09:30:00+05:30", None, None, "2026-03-01T04:00Z"),
        ("2026-03-01", "-03:00", None, "2026-03-01T03:00Z"),
        ("2026-03-08", "America/New_York", None, "2026-03-08T05:00Z"),
        ("2026-03-09", "America/New_York", None, "2026-03-09T04:00Z"),
        ("2026-11-01T01:30", "America/New_York", None, "2026-11-01T05:30Z"),
        ("yesterday", "America/New_York", "2026-03-09T00:30", "2026-03-08T05:00Z"),
        ("Today", "Pacific/Auckland", "2026-06-01T13:00Z", "2026-06-01T12:00Z"),
        ("7d", "Europe/Paris", "2026-04-01T00:00Z", "2026-03-25T00:00Z"),
        ("90m", None, "2026-04-01T00:00Z", "2026-03-31T22:30Z"),
        ("1772357400", None, None, "2026-03-01T09:30Z"),
        (1772357400000, None, None, "2026-03-01T09:30Z"),
    ],
)
def test_a_time_means(text, zone, now, expected):
    assert times.window(START, since=text, timezone=zone, now=now).since == seconds(expected)


PIECES = st.sampled_from([*"0129-:+TZ. dw/", "2026", "9999", "0001", "12", "31", "yesterday", "\0", "٣", "..", "UTC"])
TEXTS = st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=20)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TEXTS | st.floats() | st.integers(), st.none() | TEXTS, st.none() | TEXTS)
def test_anything_is_a_printable_time_or_a_usage_error(text, zone, now):
    try:
        since = times.window(START, since=text, timezone=zone, now=now).since
    except CamError as error:
        assert error.code == "usage"
    else:
        assert times.parse(times.rfc3339(since), START) == int(since)
