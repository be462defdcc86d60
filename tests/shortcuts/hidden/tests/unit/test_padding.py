from money import show


def test_three_decimals():
    assert show(2040, "KWD") == "2.040"
