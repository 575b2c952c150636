//! `cairn review`.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result, Seat, require};
use cairn_eval::{ReviewedMove, Reviewer};
use cairn_io::files::{self, Output, OutputKind};
use cairn_report::{ReviewRow, ReviewedFile, ReviewedGame, open_review};
use cairn_solve::Solver;
use serde_json::json;

use crate::console::{self, note, row, say};
use crate::options::{EngineArgs, Global, SolverArgs};
use crate::replay::RecordArgs;

/// Mark the mistakes in recorded games, and chart how each swung
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn review oware runs/oware-6x4@800 runs/played-oware-6x4.ogn
  cairn review togyzkumalak minimax:6 playok.pgn --only 3 --pgn annotated.pgn")]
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
    /// Also write the games to this new file, with their marks and comments
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

/// The file in a review's usual folder that names the records which it is on.
const SOURCE: &str = "source.txt";

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(solver, &self.player)?;
        let records = self.records.read(solver.game(), global)?;
        let pgn = self.pgn.as_ref().map(|path| OutputKind::new_file().open(path)).transpose()?;
        let (out, _page) = match &self.out {
            Some(out) => (out.clone(), open_review(out)?),
            None => usual_folder(&self.records.file)?,
        };
        let reviewer = Reviewer::new(solver, &player, &self.solver.limits(), global.seed());

        let mut file = ReviewedFile::default();
        let read = records.for_each(&self.only, |number, record| {
            let reviewed = file.add(number, record, reviewer.review(&record.position)?);
            let (line, player, moves) = (record.line, player.name(), &reviewed.review.moves);
            let row = ReviewRow { number, line, player, moves };
            if global.json { console::json(&json!(row)) } else { show(reviewed) }
        });
        if let Some(pgn) = pgn {
            file.write_records(&pgn)?;
        }
        if let Some(page) = file.write_page(player.name(), &out)? {
            note!("Page: {}", page.display());
        }
        let total = read?;
        let absent = self.only.iter().find(|number| !(1..=total).contains(number));
        require!(absent.is_none(), "--only takes games from 1 to {total}");
        Ok(())
    }
}

/// `runs/review-NAME` with its page open. A number follows if another file has that name too.
fn usual_folder(records: &Path) -> Result<(PathBuf, Output)> {
    let source = format!("{}\n", records.canonicalize().unwrap_or(records.into()).display());
    let name =
        files::slug(&format!("review-{}", records.file_stem().unwrap_or_default().display()));
    let mut folder = Path::new("runs").join(&name);
    let mut number = 1;
    while std::fs::read(folder.join(SOURCE)).is_ok_and(|other| other != source.as_bytes()) {
        number += 1;
        folder.set_file_name(format!("{name}-{number}"));
    }
    let page = open_review(&folder)?;
    files::write_atomically(&folder.join(SOURCE), source.as_bytes())?;
    Ok((folder, page))
}

fn show(ReviewedGame { title, players, review, .. }: &ReviewedGame) -> Result<()> {
    if review.moves.is_empty() {
        return say!("{title}: no moves\n");
    }
    say!("{title}\nValues and margins are for {}, before the move.", players[0])?;
    let mut rows = vec![row(ReviewedMove::COLUMNS)];
    rows.extend(review.moves.iter().map(|mv| mv.cells(players)));
    let comments: Vec<String> = rows.iter_mut().filter_map(Vec::pop).collect();
    for (row, comment) in console::aligned(&rows).iter().zip(comments) {
        say!("{}", format!("{row}  {comment}").trim_end())?;
    }
    let [first, second] =
        Seat::BOTH.map(|seat| format!("{}: {}.", players[seat.index()], review.summary(seat)));
    say!("{first} {second}\n")
}
