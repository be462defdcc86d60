import re

from exports import stamp


def test_the_stamp_is_as_the_bank_wants_it():
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", stamp())
