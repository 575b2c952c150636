//! `cairn review`.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result, Seat, require};
use cairn_eval::{Review, ReviewedMove, Reviewer};
use cairn_games::records::Record;
use cairn_io::files;
use cairn_report::{check_free, write_reviews};
use cairn_solve::Solver;
use serde_json::json;

use super::console::{self, note, row, say};
use super::options::{EngineArgs, Global, SolverArgs};
use super::replay::RecordArgs;

/// Mark the mistakes in recorded games, and chart how each swung
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn review oware runs/oware-6x4@800 runs/played-oware-6x4.ogn
  cairn review togyzkumalak minimax:6 playok.pgn --only 3 --out runs/third-game")]
pub struct Args {
    /// A game id
    pub game: String,
    /// The player whose opinion is asked, such as minimax:6 or runs/oware-6x4@800
    player: String,
    #[command(flatten)]
    records: RecordArgs,
    /// Review only these games of the file, counted from 1
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    /// Where the charts and the page go [default: runs/review- and the file's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(solver, &self.player)?;
        let stem = self.records.file.file_stem().unwrap_or_default().to_string_lossy();
        let usual = || Path::new("runs").join(files::slug(&format!("review-{stem}")));
        let out = self.out.clone().unwrap_or_else(usual);
        check_free(&out)?;
        let reviewer = Reviewer::new(solver, &player, &self.solver.limits(), global.seed());

        let mut reviews = Vec::new();
        let read = self.records.for_each(solver.game(), global, &self.only, |number, record| {
            let title = title(number, record); let review = reviewer.review(&record.position)?;
            match global.json {
                true => console::json(&json!({ "number": number, "line": record.line, "player": player.name(), "moves": review.moves }))?,
                false => show(&title, &review)?,
            }
            reviews.extend((record.position.plies() > 0).then_some((title, review)));
            Ok(())
        });
        if !reviews.is_empty() {
            note!("Charts: {}", write_reviews(&reviews, player.name(), &out)?.display());
        }
        let total = read?;
        let absent = self.only.iter().find(|number| !(1..=total).contains(number));
        require!(absent.is_none(), "--only takes games from 1 to {total}");
        Ok(())
    }
}

fn title<G: Game>(number: usize, record: &Record<G>) -> String {
    let players = record.players.as_ref().map(|[first, second]| format!(": {first} v {second}"));
    let result = record.result.as_ref().map(|result| format!(", {result}"));
    format!(
        "Game {number}, line {}{}{}",
        record.line,
        players.unwrap_or_default(),
        result.unwrap_or_default()
    )
}

fn show(title: &str, review: &Review) -> Result<()> {
    if review.moves.is_empty() {
        return say!("{title}: no moves\n");
    }
    say!("{title}")?;
    let rows = review.moves.iter().map(ReviewedMove::cells);
    console::table(&[row(ReviewedMove::COLUMNS)].into_iter().chain(rows).collect::<Vec<_>>())?;
    say!(
        "First player: {}. Second player: {}.\n",
        review.summary(Seat::First),
        review.summary(Seat::Second)
    )
}
