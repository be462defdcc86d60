#[test]
fn fails() {
    assert_eq!(sample::sign(2), 2, "wrong total: 5 € < 6 €");
}

#[test]
fn passes() {}

#[test]
fn returns_an_error() -> Result<(), String> {
    Err("no database".into())
}

#[test]
#[should_panic]
fn stays_calm() {}
