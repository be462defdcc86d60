# Stands in for an agent: adds a function called $1, and a test of it.
cat >>src/lib.rs <<END

pub fn $1(text: &str) -> Option<u64> {
    seconds(text)?.checked_mul(2)
}
END
cat >"tests/$1.rs" <<END
#[test]
fn $1_doubles() {
    assert_eq!(durations::$1("1m"), Some(120));
}
END
