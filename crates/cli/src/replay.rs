//! `cairn replay`.

use std::path::PathBuf;

use cairn_core::{Game, Result, require};
use cairn_games::records::{self, Points, Record, Standing};

use crate::console::{self, note, say};
use crate::options::{Global, position_or_start};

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
    pub fn read<'g, G: Game>(&self, game: &'g G, global: &Global) -> Result<RecordFile<'g, G>> {
        let start = *position_or_start(game, self.from.as_deref())?.state();
        let name = self.file.display().to_string();
        Ok(RecordFile { game, start, name, text: global.read_text(&self.file)? })
    }
}

pub struct RecordFile<'g, G: Game> {
    game: &'g G,
    start: G::State,
    name: String,
    text: String,
}

impl<G: Game> RecordFile<'_, G> {
    /// Hands `each` the good games with their numbers, all of them if `only` is empty, and tells
    /// of the bad ones. Returns how many the file has, unless any was bad.
    pub fn for_each(
        &self,
        only: &[usize],
        mut each: impl FnMut(usize, &Record<G>) -> Result<()>,
    ) -> Result<usize> {
        let file = &self.name;
        let games = records::read_games(self.game, self.start, &self.text);
        let mut total = 0;
        let mut bad = 0;
        for record in games.map_err(|error| error.within(file))? {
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

impl Args {
    pub fn run<G: Game>(&self, game: &G, global: &Global) -> Result<()> {
        self.records.read(game, global)?.for_each(&[], |_, record| show(record, global))?;
        Ok(())
    }
}

fn show<G: Game>(record: &Record<G>, global: &Global) -> Result<()> {
    if global.json {
        return console::json(&record.standing());
    }
    let Standing { line, plies, position, winner, score, recorded_result } = record.standing();
    let result = match winner {
        None => String::from("unfinished"),
        Some("draw") => String::from("a draw"),
        Some(seat) => format!("the {seat} player wins"),
    };
    let score = score
        .map(|[Points(first), Points(second)]| format!(" {first}-{second}"))
        .unwrap_or_default();
    let recorded = recorded_result
        .filter(|_| winner.is_none())
        .map(|result| format!(" (recorded as {result})"));
    say!(
        "line {line}: {plies} plies, {result}{score}{}, at {position}",
        recorded.unwrap_or_default()
    )
}
