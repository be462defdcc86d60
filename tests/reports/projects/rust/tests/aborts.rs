#[test]
fn first() {}

#[test]
fn second() {
    std::process::abort();
}

#[test]
fn third() {}
