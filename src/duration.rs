//! Durations as people type and read them.

use std::time::Duration;

use crate::error::{Error, Result, excerpt, require};

const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

/// Reads `90s`, `1.5h`, `1h 30m` or `8 Hours`. A bare number is refused, since its unit is a guess.
pub fn parse(text: &str) -> Result<Duration> {
    // Lower case also keeps `10M` from meaning ten months.
    let duration =
        humantime::parse_duration(text.trim().to_lowercase().as_str()).map_err(|_| {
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
