import pytest
from durations import seconds


def test_each_unit_counts():
    assert [seconds(text) for text in ("90s", "5m", "2h")] == [90, 300, 7200]


def test_a_bare_number_is_seconds():
    assert seconds("45") == 45


def test_words_are_refused():
    with pytest.raises(ValueError):
        seconds("soon")
