/// ```
/// assert_eq!(sample::sign(-2), -1);
/// ```
///
/// ```compile_fail
/// sample::sign("two");
/// ```
pub fn sign(number: i32) -> i32 {
    number.signum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn passes() {
        println!("test only_text ... FAILED");
    }

    #[test]
    #[should_panic]
    fn panics() {
        panic!("as it should");
    }

    #[test]
    #[ignore = "needs a database"]
    fn is_ignored() {}
}
