//! Durations as people type and read them.

use std::time::Duration;

use cairn_core::{Error, Result, excerpt, require};

use crate::numbers::is_grouped;

const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

/// Reads `90s`, `1.5h`, `1h 30m` or `8 Hours`. A bare number is refused, since its unit is a guess.
pub fn parse(text: &str) -> Result<Duration> {
    // Lower case also keeps `10M` from meaning ten months.
    let mut typed = text.trim().to_lowercase().replace(", ", " ");
    // `1,5h` has a decimal comma, while `1,500s` could have either kind.
    if !is_grouped(typed.trim_end_matches(|c: char| !c.is_ascii_digit()), ',') {
        typed = typed.replace(',', ".");
    }
    let duration = humantime::parse_duration(&typed).map_err(|_| {
        Error::input(format!(
            "`{}` is not a duration; give a unit, as in 90s, 10m or 1.5h",
            excerpt(text)
        ))
    })?;
    require!(duration <= LONGEST, "`{}` is longer than the limit of a year", excerpt(text));
    Ok(duration)
}

/// `42s`, `3m05s` or `8h00m`.
pub fn format(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// The date in UTC, as PGN writes it: `2026.03.31`.
pub fn today() -> String {
    humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string()[..10]
        .replace('-', ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_forgive_typing_but_are_never_guessed() {
        for text in ["90m", "1.5h", "1,5 H", " 1h30m", "1 hour, 30 minutes", "90 mins", "5400s"] {
            assert_eq!(parse(text).unwrap().as_secs(), 5400, "{text}");
        }
        assert!(["90", "1,500s", "-1h", "1:30", "2 years"].iter().all(|text| parse(text).is_err()));
    }
}
