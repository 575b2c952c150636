//! What an engine says of its move.

use cairn_core::{Error, ErrorKind, Game, GameExt, Position, Result};
use cairn_search::Choice;

/// Aalina's score for a game that is won.
const WON: i32 = 2500;
/// The `cp` of one stone, and the same for Aalina, which counts 25 for a stone and prints 2.5 times
/// its count.
pub const USUAL_STONE: f32 = 100.0;
const AALINA_STONE: f32 = 62.5;

/// The score of an engine's best line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Infinite where the engine sees the end of the game.
    stones: f32,
    /// Whether the true score is only known to be above or below this.
    is_bound: bool,
}

impl Score {
    /// The same `cp`, from an engine whose stone has this many.
    pub(super) fn in_units_of(self, stone: f32) -> Self {
        Self { stones: self.stones * USUAL_STONE / stone, ..self }
    }

    /// A later score counts, but a bound does not take the place of an exact one.
    pub(super) fn after(self, earlier: Option<Self>) -> Self {
        match earlier {
            Some(earlier) if self.is_bound && !earlier.is_bound => earlier,
            _ => self,
        }
    }
}

/// The `cp` of one stone, for the engine with this `id name`. Aalina has had two names.
pub fn stone_of(engine_name: &str) -> f32 {
    let name = engine_name.to_lowercase();
    let is_aalina = name.starts_with("aalina") || name.starts_with("samurai oware");
    if is_aalina { AALINA_STONE } else { USUAL_STONE }
}

/// The score in an `info` line, unless that is about another line of play than the best.
pub fn read_score(line: &str) -> Option<Score> {
    let mut words = line.split_whitespace();
    if words.next() != Some("info") {
        return None;
    }
    let (mut stones, mut is_bound) = (None, false);
    while let Some(word) = words.next() {
        match word {
            // The rest of the line is free text.
            "string" => break,
            "multipv" if words.next()?.parse() != Ok(1) => return None,
            "score" => stones = Some(read_stones(words.next()?, words.next()?.parse().ok()?)?),
            "lowerbound" | "upperbound" => is_bound = true,
            _ => {}
        }
    }
    Some(Score { stones: stones?, is_bound })
}

fn read_stones(unit: &str, number: i32) -> Option<f32> {
    let decided = if number > 0 { f32::INFINITY } else { f32::NEG_INFINITY };
    match unit {
        "mate" => Some(decided),
        "cp" if number == WON || number == -WON => Some(decided),
        "cp" => Some(number as f32 / USUAL_STONE),
        _ => None,
    }
}

/// A choice's score, which is not to be taken for a won game.
pub fn write_score(choice: &Choice) -> i32 {
    let score = (USUAL_STONE * choice.margin.unwrap_or(choice.value)).round() as i32;
    if score.abs() == WON { score - score.signum() } else { score }
}

/// Reads a `bestmove` line.
pub fn read_reply<G: Game>(
    position: &Position<G>,
    reply: &str,
    score: Option<Score>,
) -> Result<Choice> {
    let game = position.game();
    let name = reply.split_whitespace().nth(1).unwrap_or_default();
    let illegal = |error: Error| error.within("the engine moved illegally");
    let mv = game.parse_move(position.state(), name).map_err(illegal);
    let mut choice = Choice::plain(mv.map_err(|error| error.with_kind(ErrorKind::Engine))?);
    let Some(Score { stones, .. }) = score else { return Ok(choice) };
    if game.keeps_score() && stones.is_finite() {
        let all_stones = game.stones_in_play(&game.start()).max(1) as f32;
        choice.value = (stones / all_stones).clamp(-1.0, 1.0);
        choice.margin = Some(stones);
    } else {
        choice.value = stones.clamp(-1.0, 1.0);
    }
    Ok(choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The score that these lines leave.
    fn stones(lines: &str) -> Option<f32> {
        let mut kept = None;
        for score in lines.lines().filter_map(read_score) {
            kept = Some(score.after(kept));
        }
        Some(kept?.stones)
    }

    #[test]
    fn only_the_score_of_the_best_line_counts() {
        for later in [
            "info depth 9 multipv 2 score cp -900 pv A",
            "info score cp -900 depth 9 multipv 3",
            "info string the book has score cp -20",
            "info depth 3 string cp -20 mate 2",
            "info depth 10 score cp 900 lowerbound",
            "info depth 10 score lots",
            "info depth 10 cp -20",
            "debug: score cp -20",
        ] {
            let lines = format!("info score cp 1\ninfo multipv 1 score cp 600 pv C\n{later}");
            assert_eq!(stones(&lines), Some(6.0), "{later}");
        }
        assert_eq!(stones("info score cp 50 upperbound"), Some(0.5));
        assert_eq!(stones("info score cp 50 string multipv 2"), Some(0.5));
        assert_eq!(stones("info score mate -3"), Some(f32::NEG_INFINITY));
    }

    #[test]
    fn aalinas_stone_is_smaller() {
        let score = read_score("info depth 5 score cp 250 pv CcB").unwrap();
        let names = ["Aalina 1.1", "Samurai Oware 2.1.0", "Cairn 0.1.0 aalina@100"];
        assert_eq!(names.map(|name| score.in_units_of(stone_of(name)).stones), [4.0, 4.0, 2.5]);
    }
}
