# Stands in for an agent: adds a function called $1, and a test of it.
cat >>timeouts.py <<END


def $1(text: str) -> int:
    return 2 * seconds(text)
END
cat >"tests/test_$1.py" <<END
import timeouts


def test_$1_doubles():
    assert timeouts.$1("1m") == 120
END
