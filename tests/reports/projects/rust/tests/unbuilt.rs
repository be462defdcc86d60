#[test]
fn calls() {
    sample::undefined_name();
}
