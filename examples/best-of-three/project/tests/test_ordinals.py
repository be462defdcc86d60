from ordinals import ordinal


def test_the_first_few():
    assert [ordinal(n) for n in (1, 2, 3, 4, 21)] == ["1st", "2nd", "3rd", "4th", "21st"]


def test_the_teens():
    assert [ordinal(n) for n in (11, 12, 13, 112)] == ["11th", "12th", "13th", "112th"]
