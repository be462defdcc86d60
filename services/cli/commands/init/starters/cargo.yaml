title: Cargo
format: cargo-test
tests: ["**/tests", "**/tests.rs", "**/test.rs", "**/*_tests.rs", "**/testdata"]
has_tests_in_code: true
settings: ["**/Cargo.toml", Cargo.lock, "**/build.rs", .cargo, "rust-toolchain*"]
setup: cargo fetch
borrow: [target]
rerun: rerun.join(' ')
run: cargo test --workspace --no-fail-fast -- $RERUN
runners:
  - markers: {Cargo.toml: ''}
