//! What a UCI host asks of an engine: a position, and the limits of a search.

use std::time::Duration;

use cairn_core::{Error, Game, Limits, Position, Result, Seat};
use cairn_games::records::play_joined_moves;

/// Under a clock with no `movestogo`, a move gets this share of the time left.
const MOVES_TO_GO: u64 = 25;

/// Reads `startpos|fen F [moves FfBe]`.
pub fn read_position<G: Game>(game: &G, text: &str) -> Result<Position<G>> {
    let (start, moves) = text.split_once("moves").unwrap_or((text, ""));
    let start = match start.trim().strip_prefix("fen") {
        Some(position) => game.parse_position(position)?,
        None if start.trim() == "startpos" => game.start(),
        None => return Err(Error::input("position takes `startpos` or `fen POSITION`")),
    };
    let mut position = Position::new(game, start);
    play_joined_moves(&mut position, moves)?;
    Ok(position)
}

pub fn read_limits(text: &str, mover: Seat) -> Limits {
    let number = |name: &str| -> Option<u64> {
        let value: i64 =
            text.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse().ok()?;
        Some(value.clamp(0, u32::MAX.into()) as u64)
    };
    let [clock, increment] = [["wtime", "winc"], ["btime", "binc"]][mover.index()].map(number);
    let moves = number("movestogo").unwrap_or(MOVES_TO_GO).max(1);
    let by_clock = clock.map(|left| (left / moves + increment.unwrap_or(0)).min(left / 2));
    let mut limits = Limits::NONE;
    limits.depth = number("depth").map(|depth| depth as u32);
    limits.nodes = number("nodes");
    limits.time = number("movetime").or(by_clock).map(Duration::from_millis);
    limits
}

#[cfg(test)]
mod tests {
    use cairn_games::records::joined_moves;
    use cairn_testkit::{cases, kalah, nim};
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_clock_is_shared_out_and_never_spent_whole() {
        let time = |text, seat| read_limits(text, seat).time.unwrap().as_millis();
        assert_eq!(time("wtime 25000 btime 50000 winc 10 binc 20", Seat::Second), 2020);
        assert_eq!(time("wtime 100 btime 100 winc 5000 movestogo 0", Seat::First), 50);
        assert_eq!(time("movetime 70 wtime 9", Seat::First), 70);
    }

    #[test]
    fn joined_moves_are_split_by_what_is_legal() {
        let (kalah, nim) = (kalah("kalah:6x4"), nim("nim:12,12"));
        assert_eq!(read_position(&kalah, "startpos moves CFb").unwrap().line(), "3 6 2");
        assert_eq!(
            read_position(&nim, "fen 12,3 moves h1-11h1-1 h2-3").unwrap().line(),
            "h1-11 h1-1 h2-3"
        );
        assert!(read_position(&kalah, "startpos moves Cf").is_err());
    }

    proptest! {
        #![proptest_config(cases(500))]
        #[test]
        fn any_position_that_is_read_is_written_back(text in "(startpos|fen [-0-9SN]{0,20}|\\PC{0,5}) moves [A-Ca-c é]{0,6}") {
            let game = kalah("kalah:3x2");
            if let Ok(position) = read_position(&game, &text) {
                let written = joined_moves(&game, position.states()[0], position.played());
                prop_assert_eq!(written, text.split_once("moves").unwrap().1.replace(' ', ""));
            }
        }
    }
}
