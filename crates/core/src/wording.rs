//! Numbers as people read them.

/// `93.1%`. Near the top it has the digits that it takes not to round up to 100%.
pub fn percent(share: f64) -> String {
    let digits =
        (1..6).find(|&digits| share >= 1.0 || 1.0 - share >= 0.1f64.powi(digits + 1)).unwrap_or(5);
    format!("{:.*}%", digits as usize, 100.0 * share)
}

/// `603,648`.
pub fn thousands(number: u64) -> String {
    thousands::Separable::separate_with_commas(&number)
}

/// `+12`, `0` or `-3`.
pub fn signed(number: f64) -> String {
    if number.round() == 0.0 { String::from("0") } else { format!("{number:+.0}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_perfect_share_reads_as_100_percent() {
        assert_eq!(percent(0.931), "93.1%");
        assert_eq!(percent(1.0), "100.0%");
        assert_eq!(percent(603_647.0 / 603_648.0), "99.99983%");
    }
}
