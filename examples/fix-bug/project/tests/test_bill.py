import pytest
from bill import parse_amount, split


def test_amounts_are_read_as_cents():
    assert [parse_amount(text) for text in ("12", "12.5", "0.07")] == [1200, 1250, 7]


def test_an_even_bill_splits_evenly():
    assert split(900, 3) == [300, 300, 300]


def test_no_cent_is_lost():
    assert sum(split(1001, 3)) == 1001


def test_shares_differ_by_a_cent_at_most():
    shares = split(1003, 4)
    assert max(shares) - min(shares) <= 1


def test_somebody_has_to_pay():
    with pytest.raises(ValueError):
        split(100, 0)
