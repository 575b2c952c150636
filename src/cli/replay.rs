//! `cairn replay`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::console::{self, note, say};
use super::options::{GameCommand, Global, position_or_start};
use crate::error::{Result, require};
use crate::game::{Game, History};
use crate::games::Kit;
use crate::{files, records};

/// Check recorded games, and show how each stands
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn replay kalah:6x4 runs/tournament/games.txt")]
pub struct Args {
    /// A game id
    pub game: String,
    /// One game a line, with spaces between the moves; - is standard input
    file: PathBuf,
    /// The position that the games begin in
    #[arg(long, value_name = "POSITION")]
    from: Option<String>,
}

impl GameCommand for Args {
    fn run<G: Game>(&self, Kit { game, .. }: &Kit<G>, global: &Global) -> Result<()> {
        let start = position_or_start(game, self.from.as_deref())?;
        let text = files::read_text(&self.file)?;
        let (mut total, mut bad) = (0, 0);
        for (line, history) in records::read_games(game, start, &text)? {
            total += 1;
            match history {
                Ok(history) => show(line, &history, global)?,
                Err(error) => {
                    bad += 1;
                    note!("{}: {error}", self.file.display());
                }
            }
        }
        require!(total > 0, "{} has no games: give one a line", self.file.display());
        require!(bad == 0, "{bad} of {total} games could not be replayed");
        Ok(())
    }
}

fn show<G: Game>(line: u64, history: &History<'_, G>, global: &Global) -> Result<()> {
    let (game, ending, plies) = (history.game(), history.ending(), history.plies());
    let position = game.format_position(history.state());
    let banked = game.score(history.state()).map(|score| score.map(f32::from));
    let score = ending.map_or(banked, |ending| ending.score());
    let winner = ending.map(|ending| ending.winner_name());
    if global.json {
        let number = |points: f32| -> Value {
            if points.fract() == 0.0 { json!(points as u32) } else { json!(points) }
        };
        let score = score.map(|score| score.map(number));
        return console::json(
            &json!({ "line": line, "plies": plies, "position": position, "winner": winner, "score": score }),
        );
    }
    let result = match winner {
        None => String::from("unfinished"),
        Some("draw") => String::from("a draw"),
        Some(seat) => format!("the {seat} player wins"),
    };
    let score = score.map(|[first, second]| format!(" {first}-{second}")).unwrap_or_default();
    say!("line {line}: {plies} plies, {result}{score}, at {position}")
}
