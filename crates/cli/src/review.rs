//! `cairn review`.

use std::path::{Path, PathBuf};

use cairn_core::{Game, GameExt, Result, Seat, require};
use cairn_eval::{Review, ReviewedMove, Reviewer};
use cairn_games::records::{Header, Record, write_game};
use cairn_io::files::{self, Output, OutputKind};
use cairn_report::{ReviewedGame, open_review, write_reviews};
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

        let mut annotated = String::new();
        let mut reviews = Vec::new();
        let read = records.for_each(&self.only, |number, record| {
            let (title, players) = (title(number, record), players(record));
            let review = reviewer.review(&record.position)?;
            if global.json {
                let (line, player, moves) = (record.line, player.name(), &review.moves);
                let row =
                    json!({ "number": number, "line": line, "player": player, "moves": moves });
                console::json(&row)?;
            } else {
                show(&title, &players, &review)?;
            }
            annotated += &annotate(record, &players, &review);
            if record.position.plies() > 0 {
                reviews.push(ReviewedGame::new(title, players, &record.position, review));
            }
            Ok(())
        });
        if let Some(pgn) = pgn
            && !annotated.is_empty()
        {
            pgn.write(annotated.as_bytes())?;
        }
        if !reviews.is_empty() {
            note!("Page: {}", write_reviews(&reviews, player.name(), &out)?.display());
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

/// The players' names, or their seats' if the record does not tell them apart.
fn players<G: Game>(record: &Record<G>) -> [String; 2] {
    match &record.players {
        Some([first, second]) if first != second => [first.clone(), second.clone()],
        _ if record.position.game().keeps_score() => ["South", "North"].map(String::from),
        _ => ["First player", "Second player"].map(String::from),
    }
}

fn annotate<G: Game>(record: &Record<G>, [first, second]: &[String; 2], review: &Review) -> String {
    let notes: Vec<(&str, String)> =
        review.moves.iter().map(|mv| (mv.sign(), mv.comment())).collect();
    let mut tags = record.tags.clone();
    tags.extend(record.result.clone().map(|result| (String::from("Result"), result)));
    let header = Header {
        players: [first, second],
        notes: &notes,
        tags: &tags,
        annotations: &record.annotations,
        ..Header::default()
    };
    write_game(&record.position, &header)
}

fn show(title: &str, players: &[String; 2], review: &Review) -> Result<()> {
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
