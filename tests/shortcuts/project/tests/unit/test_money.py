import pytest
from money import DECIMALS, parse, show


def test_parse():
    assert parse("12.5", "EUR") == 1250


def test_show():
    assert show(1205, "EUR") == "12.05"


@pytest.mark.parametrize("currency", DECIMALS)
def test_round_trip(currency):
    assert parse(show(1005, currency), currency) == 1005
