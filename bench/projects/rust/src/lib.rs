use regex::Regex;
use serde::Deserialize;

#[derive(Deserialize)]
struct Settings {
    timeout: String,
}

pub fn seconds(text: &str) -> Option<u64> {
    let parts = Regex::new("^([0-9]+)([smh])$").ok()?.captures(text)?;
    let unit = match &parts[2] {
        "h" => 3600,
        "m" => 60,
        _ => 1,
    };
    parts[1].parse::<u64>().ok()?.checked_mul(unit)
}

pub fn timeout(json: &str) -> Option<u64> {
    seconds(&serde_json::from_str::<Settings>(json).ok()?.timeout)
}
