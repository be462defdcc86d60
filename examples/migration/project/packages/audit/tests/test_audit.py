import re

from audit import entry


def test_an_entry_starts_with_its_time():
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d paid", entry("paid"))
