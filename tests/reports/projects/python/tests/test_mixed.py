import pytest


@pytest.fixture
def bad_setup():
    raise OSError("no database")


@pytest.fixture
def bad_teardown():
    yield
    raise OSError("still locked")


def test_passes():
    print("<failure>only text</failure>")


def test_größe():
    pytest.fail("\x1b[31m5 € < 6 € 📏\x1b[0m")


def test_setup(bad_setup):
    pass


def test_twice(bad_teardown):
    pytest.fail("wrong total")


def test_skipped():
    pytest.skip("not yet")


@pytest.mark.xfail
def test_known_fault():
    pytest.fail("as expected")
