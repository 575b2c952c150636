//! `cairn replay`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::console::{self, note, say};
use super::options::{GameCommand, Global, position_or_start};
use crate::error::{Result, require};
use crate::files;
use crate::game::Game;
use crate::games::Kit;
use crate::records::{self, Record};

/// Check recorded games, and show how each stands
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn replay kalah:6x4 runs/tournament/games.txt
  cairn replay togyzkumalak playok.pgn")]
pub struct Args {
    /// A game id
    pub game: String,
    #[command(flatten)]
    records: RecordArgs,
}

#[derive(clap::Args)]
pub struct RecordArgs {
    /// PGN, OGN, or one game a line with spaces between the moves; - is standard input
    pub file: PathBuf,
    /// The position that the games begin in, unless they give their own
    #[arg(long, alias = "start", value_name = "POSITION")]
    from: Option<String>,
}

impl RecordArgs {
    /// Hands `each` the good games with their numbers, all of them if `only` is empty, and tells
    /// of the bad ones. Returns how many the file has, unless any was bad.
    pub fn for_each<G: Game>(
        &self,
        kit: &Kit<G>,
        only: &[usize],
        mut each: impl FnMut(usize, &Record<'_, G>) -> Result<()>,
    ) -> Result<usize> {
        let (start, file) =
            (position_or_start(&kit.game, self.from.as_deref())?, self.file.display());
        let text = files::read_text(&self.file)?;
        let games = records::read_games(kit, start, &text);
        let (mut total, mut bad) = (0, 0);
        for record in games.map_err(|error| error.within(&file))? {
            total += 1;
            match record {
                _ if !only.is_empty() && !only.contains(&total) => {}
                Ok(record) => each(total, &record)?,
                Err(error) => {
                    bad += 1;
                    note!("{file}: game {total}, {error}");
                }
            }
        }
        require!(total > 0, "{file} has no games: give PGN, OGN, or one game a line");
        require!(bad == 0, "{bad} of {total} games could not be replayed");
        Ok(total)
    }
}

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        self.records.for_each(kit, &[], |_, record| show(record, global)).map(drop)
    }
}

fn show<G: Game>(record: &Record<'_, G>, global: &Global) -> Result<()> {
    let Record { line, history, result: recorded, .. } = record;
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
            &json!({ "line": line, "plies": plies, "position": position, "winner": winner, "score": score, "recorded_result": recorded }),
        );
    }
    let result = match winner {
        None => String::from("unfinished"),
        Some("draw") => String::from("a draw"),
        Some(seat) => format!("the {seat} player wins"),
    };
    let score = score.map(|[first, second]| format!(" {first}-{second}")).unwrap_or_default();
    let recorded = recorded
        .as_ref()
        .filter(|_| ending.is_none())
        .map(|result| format!(" (recorded as {result})"));
    say!(
        "line {line}: {plies} plies, {result}{score}{}, at {position}",
        recorded.unwrap_or_default()
    )
}
