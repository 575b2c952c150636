//! Numbers as spreadsheets and other countries write them: `0,5`, `1,234,567` and `3.0`.

use cairn_core::Result;

/// The mark that a file has before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
    /// One program wrote some rows and another the rest.
    Both,
    /// No number in the file tells.
    Unknown,
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// Whether `text` is a whole number with `mark` between its thousands.
pub fn is_grouped(text: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches('-').split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && is_digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// `text` as Rust reads it, if it is a number whose fraction follows `mark`.
fn with_mark(text: &str, mark: char) -> Option<String> {
    let (whole, fraction) = text.split_once(mark).map_or((text, None), |(a, b)| (a, Some(b)));
    let other = if mark == '.' { ',' } else { '.' };
    let grouping = SPACES.into_iter().chain([other]).find(|&group| is_grouped(whole, group));
    let whole = grouping.map_or(whole.to_owned(), |group| whole.replace(group, ""));
    let plain = fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}"));
    let is_number = !whole.contains(other) && plain.contains(|c: char| c.is_ascii_digit());
    plain.parse::<f64>().is_ok().then_some(plain).filter(|_| is_number)
}

impl Decimal {
    /// Goes by the cells that are numbers in one way only.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let marked = cells.into_iter().filter(|cell| cell.contains(['.', ',']));
        marked.fold(Self::Unknown, |so_far, cell| {
            if so_far == Self::Point && !cell.contains(',') {
                return so_far;
            }
            match (so_far, with_mark(cell, '.'), with_mark(cell, ',')) {
                (Self::Unknown | Self::Point, Some(_), None) => Self::Point,
                (Self::Unknown | Self::Comma, None, Some(_)) => Self::Comma,
                (_, Some(_), None) | (_, None, Some(_)) => Self::Both,
                _ => so_far,
            }
        })
    }

    /// A cell with any number in it written plainly, and with no fraction if it is whole.
    pub fn plain(self, cell: &str) -> Result<String, String> {
        if let Some(percent) =
            cell.strip_suffix('%').map(str::trim_end).filter(|rest| !rest.ends_with('%'))
        {
            let share = self.plain(percent)?.parse::<f64>();
            return Ok(share.map_or(cell.to_owned(), |share| (share / 100.0).to_string()));
        }
        let number = match (with_mark(cell, '.'), with_mark(cell, ',')) {
            (Some(point), Some(comma)) if point != comma => match self {
                Self::Point => point,
                Self::Comma => comma,
                _ if cell.contains('.') => point,
                Self::Both => comma,
                Self::Unknown => return Err(format!("`{cell}` could be {comma} or {point}")),
            },
            (Some(number), _) | (_, Some(number)) => number,
            (None, None) => return Ok(cell.to_owned()),
        };
        let whole =
            number.parse::<f64>().ok().filter(|value| value.fract() == 0.0 && value.abs() < 1e15);
        Ok(whole.map_or(number, |whole| whole.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_the_file_settles_what_a_comma_means() {
        let read = |other: &str| Decimal::of(["1,234", other]).plain("1,234");
        assert_eq!(read("0,5").unwrap(), "1.234");
        assert_eq!(read("0.5").unwrap(), "1234");
        assert_eq!(read("7").unwrap_err(), "`1,234` could be 1.234 or 1234");
        let plain = ["1.234,5", "1 234", "3,0", "1,5E-05", "minimax:2", "1,2,3", "62,5 %"]
            .map(|cell| Decimal::Comma.plain(cell).unwrap());
        assert_eq!(plain, ["1234.5", "1234", "3", "1.5E-05", "minimax:2", "1,2,3", "0.625"]);
    }
}
