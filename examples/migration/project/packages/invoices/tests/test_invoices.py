from invoices import is_overdue


def test_only_a_past_date_is_overdue():
    assert is_overdue("2001-01-01")
    assert not is_overdue("2999-01-01")
