use durations::{seconds, timeout};

macro_rules! cases {
    ($($name:ident: $found:expr => $expected:expr,)*) => {
        $(#[test] fn $name() { assert_eq!($found, $expected); })*
    };
}

cases! {
    reads_zero: seconds("0s") => Some(0),
    reads_one_second: seconds("1s") => Some(1),
    reads_many_seconds: seconds("90s") => Some(90),
    reads_one_minute: seconds("1m") => Some(60),
    reads_many_minutes: seconds("45m") => Some(2700),
    reads_one_hour: seconds("1h") => Some(3600),
    reads_many_hours: seconds("24h") => Some(86400),
    reads_leading_zeros: seconds("007s") => Some(7),
    refuses_nothing: seconds("") => None,
    refuses_a_bare_number: seconds("5") => None,
    refuses_a_bare_unit: seconds("s") => None,
    refuses_a_sign: seconds("-1s") => None,
    refuses_a_fraction: seconds("1.5h") => None,
    refuses_a_space: seconds("1 s") => None,
    refuses_a_capital: seconds("1H") => None,
    refuses_days: seconds("1d") => None,
    refuses_two_parts: seconds("1h30m") => None,
    refuses_a_word: seconds("soon") => None,
    reads_settings: timeout(r#"{"timeout": "2m"}"#) => Some(120),
    refuses_empty_settings: timeout("{}") => None,
}
