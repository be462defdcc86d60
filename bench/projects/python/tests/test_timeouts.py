import pytest
from timeouts import seconds

GOOD = {"0s": 0, "1s": 1, "90s": 90, "1m": 60, "45m": 2700, "1h": 3600, "24h": 86400, "007s": 7}
BAD = ["", "5", "s", "-1s", "1.5h", "1 s", "1H", "1d", "1h30m", "soon", "s1", "1ms"]


@pytest.mark.parametrize("text", GOOD)
def test_reads(text):
    assert seconds(text) == GOOD[text]


@pytest.mark.parametrize("text", BAD)
def test_refuses(text):
    with pytest.raises(ValueError, match="not a duration"):
        seconds(text)
