//! What a move may do to one heap.

use std::sync::Arc;

use cairn_core::{Result, excerpt, require};

pub const MAX_DIGITS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// The digits after the point. That at place k says what taking k stones may leave.
    Octal(Arc<[u8]>),
    /// Take nothing, and split a heap into two of different sizes.
    Grundy,
}

impl Rule {
    pub fn of_code(code: &str) -> Result<Self> {
        let digits =
            code.strip_prefix('0').unwrap_or(code).strip_prefix(['.', ',']).unwrap_or_default();
        require!(
            !digits.is_empty() && digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit)),
            "`{}` is not an octal code: that is `0.` and digits from 0 to 7, as in \
             octal:0.77:20,20",
            excerpt(code)
        );
        let digits = digits.trim_end_matches('0');
        require!(
            (1..=MAX_DIGITS).contains(&digits.len()),
            "an octal code has 1 to {MAX_DIGITS} digits, not all of them 0"
        );
        Ok(Self::Octal(digits.bytes().map(|digit| digit - b'0').collect()))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Octal(digits) => {
                format!("octal:0.{}", digits.iter().map(u8::to_string).collect::<String>())
            }
            Self::Grundy => String::from("grundy"),
        }
    }

    /// Calls `each` with the stones taken and the smaller part left, for every move in a heap.
    #[inline]
    pub fn each_move(&self, size: usize, mut each: impl FnMut(usize, usize)) {
        let Self::Octal(digits) = self else {
            return (1..size.div_ceil(2)).for_each(|smaller| each(0, smaller));
        };
        for (take, digit) in (1..=size).zip(digits.iter()) {
            let rest = size - take;
            if digit & (if rest == 0 { 1 } else { 2 }) != 0 {
                each(take, 0);
            }
            if digit & 4 != 0 {
                (1..=rest / 2).for_each(|smaller| each(take, smaller));
            }
        }
    }
}
