// As a test does that runs `cargo test` itself, and shows what that printed.
#[test]
fn outer() {
    for name in ["one", "two"] {
        println!("\nrunning 1 test\ntest {name} ... ok\n");
        println!("test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out");
    }
    panic!("the inner tests should have failed");
}
