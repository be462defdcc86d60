import pytest
from sign import sign


@pytest.mark.parametrize("number", [1, 7])
def test_positive(number):
    assert sign(number) == 1


def test_negative():
    assert sign(-3) == -1
