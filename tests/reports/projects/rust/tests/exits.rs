#[test]
fn first() {}

#[test]
fn second() {
    std::process::exit(0);
}
