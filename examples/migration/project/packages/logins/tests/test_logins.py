from logins import has_expired


def test_only_a_past_login_has_expired():
    assert has_expired("2001-01-01T12:00")
    assert not has_expired("2999-01-01T12:00")
