use std::process::Command;

// The harness does not capture what a child process prints.
#[test]
fn line() {
    Command::new("echo").arg("connected").status().unwrap();
}

#[test]
fn no_newline() {
    Command::new("printf").arg("connected").status().unwrap();
}

#[test]
fn says_ok() {
    Command::new("echo").arg("ok").status().unwrap();
    panic!("no database");
}
