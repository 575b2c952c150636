//! `cairn review`.

use std::path::{Path, PathBuf};

use cairn_core::{Game, GameExt, Result, Seat, require};
use cairn_eval::{Review, ReviewedMove, Reviewer};
use cairn_games::records::{Header, Record, write_game};
use cairn_io::files;
use cairn_report::{ReviewedGame, check_free, write_reviews};
use cairn_solve::Solver;
use serde_json::json;

use super::console::{self, note, row, say};
use super::options::{EngineArgs, Global, SolverArgs};
use super::replay::RecordArgs;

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

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(solver, &self.player)?;
        let stem = self.records.file.file_stem().unwrap_or_default().to_string_lossy();
        let usual = || Path::new("runs").join(files::slug(&format!("review-{stem}")));
        let out = self.out.clone().unwrap_or_else(usual);
        check_free(&out)?;
        if let Some(path) = &self.pgn {
            require!(!path.exists(), "{} exists, and Cairn will not overwrite it", path.display());
        }
        let mut annotated = String::new();
        let reviewer = Reviewer::new(solver, &player, &self.solver.limits(), global.seed());

        let mut reviews = Vec::new();
        let read = self.records.for_each(solver.game(), global, &self.only, |number, record| {
            let title = title(number, record); let players = record.players.clone().filter(|[first, second]| first != second).unwrap_or_else(|| seat_names(solver.game())); let review = reviewer.review(&record.position)?;
            match global.json {
                true => console::json(&json!({ "number": number, "line": record.line, "player": player.name(), "moves": review.moves }))?,
                false => show(&title, &players, &review)?, } annotated += &annotate(record, &players, &review);
            reviews.extend((record.position.plies() > 0).then(|| ReviewedGame::new(title, players, &record.position, review)));
            Ok(())
        });
        if !reviews.is_empty() {
            self.pgn
                .iter()
                .try_for_each(|path| files::write_durably(path, annotated.as_bytes()))?;
            note!("Page: {}", write_reviews(&reviews, player.name(), &out)?.display());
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

fn seat_names<G: Game>(game: &G) -> [String; 2] {
    if game.keeps_score() { ["South", "North"] } else { ["First player", "Second player"] }
        .map(String::from)
}

fn annotate<G: Game>(record: &Record<G>, [first, second]: &[String; 2], review: &Review) -> String {
    let notes: Vec<(&str, String)> =
        review.moves.iter().map(|mv| (mv.sign(), mv.comment())).collect();
    let mut tags = record.tags.clone();
    tags.extend(record.result.clone().map(|result| (String::from("Result"), result)));
    write_game(
        &record.position,
        &Header { players: [first, second], notes: &notes, tags: &tags, ..Header::default() },
    )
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
