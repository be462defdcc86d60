stack: cargo
title: Cargo
rank: 1
markers:
  Cargo.toml: ''
fill:
  SETUP: |
    # A folder that `setup` fills is no part of the agent's change.
    setup: cargo fetch && mkdir -p target && touch target/.stet
  PROTECT: |
    "**/tests", "**/tests.rs", "**/Cargo.toml", "**/build.rs", .cargo,
     "rust-toolchain*"
  EVIDENCE: |
    format: tap
    # Each test that ran before the change must still run. One that shares a file with the code
    # can still be weakened, so look for that in the diff, or move it to tests/.
    keep_cases: true
  CLAIM: evidence.unit.failed == 0
  TEST: |
    # Stable Rust writes no report, so awk makes TAP of its lines.
    run: |
      log=$(cargo test --workspace --no-fail-fast); code=$?
      printf '%s\n' "$log" >&2
      printf '%s\n' "$log" | awk '
        !sub(/^test /, "") { next }
        { sub(/ \(line [0-9]+\)/, "") }
        sub(/ \.\.\. ok$/, "") { print "ok", ++n, "-", $0 }
        sub(/ \.\.\. FAILED$/, "") { print "not ok", ++n, "-", $0 }
        sub(/ \.\.\. ignored.*/, "") { print "ok", ++n, "-", $0, "# SKIP" }
        END { print "1.." n + 0 }'
      exit $code
