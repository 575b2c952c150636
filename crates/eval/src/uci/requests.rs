//! What a UCI host asks of an engine in `go`.

use std::time::Duration;

use cairn_core::{Limits, Seat, excerpt};

/// Under a clock with no `movestogo`, a move gets this share of the time left.
const MOVES_TO_GO: f64 = 25.0;
const NUMBERS: [&str; 9] =
    ["depth", "nodes", "mate", "movetime", "movestogo", "wtime", "btime", "winc", "binc"];

/// A `go` command.
#[derive(Clone, Debug, Default)]
pub struct Go {
    numbers: Vec<(&'static str, f64)>,
    /// The moves to choose among, unless there are none.
    pub searchmoves: Vec<String>,
    pub ponder: bool,
    pub infinite: bool,
    /// What was not understood.
    pub faults: Vec<String>,
}

impl Go {
    pub fn read(text: &str) -> Self {
        let mut go = Self::default();
        let mut words = text.split_whitespace();
        let mut lists_moves = false;
        while let Some(word) = words.next() {
            match (word, NUMBERS.into_iter().find(|name| *name == word)) {
                (_, Some(name)) => match words
                    .next()
                    .and_then(|value| value.parse::<f64>().ok())
                    .filter(|value| value.is_finite())
                {
                    Some(value) => go.numbers.push((name, value.clamp(0.0, u32::MAX.into()))),
                    None => go.faults.push(format!("{name} needs a number")),
                },
                ("ponder", _) => go.ponder = true,
                ("infinite", _) => go.infinite = true,
                ("searchmoves", _) => lists_moves = true,
                _ if lists_moves => go.searchmoves.push(word.to_owned()),
                _ => go.faults.push(format!("`{}` is no part of go", excerpt(word))),
            }
        }
        go
    }

    pub fn has_limits(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn limits(&self, mover: Seat) -> Limits {
        let number = |wanted: &str| {
            self.numbers.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
        };
        let [clock, increment] = [["wtime", "winc"], ["btime", "binc"]][mover.index()].map(number);
        let moves = number("movestogo").unwrap_or(MOVES_TO_GO).max(1.0);
        let by_clock = clock.map(|left| (left / moves + increment.unwrap_or(0.0)).min(left / 2.0));
        let mut limits = Limits::NONE;
        limits.depth = number("depth").map(|depth| depth as u32);
        limits.nodes = number("nodes").map(|nodes| nodes as u64);
        limits.time =
            number("movetime").or(by_clock).map(|time| Duration::from_secs_f64(time / 1000.0));
        limits
    }
}
