//! What an engine says of its move.

use cairn_core::{Game, GameExt, Position, Result};
use cairn_search::Choice;

/// Aalina's score for a game that is won.
const WON: i32 = 2500;

/// The hundredths of a stone in an `info` line, or 2500 for a won game.
pub fn read_score(line: &str) -> Option<i32> {
    let after = |name: &str| -> Option<i32> {
        line.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse().ok()
    };
    after("cp").or_else(|| Some(if after("mate")? > 0 { WON } else { -WON }))
}

/// A choice's score, which is not to be taken for a won game.
pub fn write_score(choice: &Choice) -> i32 {
    let score = (100.0 * choice.margin.unwrap_or(choice.value)).round() as i32;
    if score.abs() == WON { score - score.signum() } else { score }
}

/// Reads a `bestmove` line.
pub fn read_reply<G: Game>(
    position: &Position<G>,
    reply: &str,
    score: Option<i32>,
) -> Result<Choice, String> {
    let game = position.game();
    let mv = game.parse_move(position.state(), reply.split_whitespace().nth(1).unwrap_or_default());
    let choice = Choice::plain(mv.map_err(|error| format!("the engine moved illegally: {error}"))?);
    Ok(match score {
        None => choice,
        Some(score) if score == WON || score == -WON => {
            Choice { value: score.signum() as f32, ..choice }
        }
        Some(centistones) => {
            let margin = centistones as f32 / 100.0;
            let scale =
                if game.keeps_score() { game.stones_in_play(&game.start()).max(1) } else { 1 };
            let value = (margin / scale as f32).clamp(-1.0, 1.0);
            Choice { value, margin: game.keeps_score().then_some(margin), ..choice }
        }
    })
}
