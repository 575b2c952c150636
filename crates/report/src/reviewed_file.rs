//! The reviews of a file's games, on their way to a page and to annotated records.

use std::path::{Path, PathBuf};

use cairn_core::{Game, GameExt, Result};
use cairn_eval::{Review, ReviewedMove};
use cairn_games::records::{Header, Record, write_game};
use cairn_io::files::Output;
use serde::Serialize;

use crate::review::{ReviewedGame, write_reviews};

#[derive(Default)]
pub struct ReviewedFile {
    games: Vec<ReviewedGame>,
    annotated: String,
}

/// `review --json` prints one for each game.
#[derive(Serialize)]
pub struct ReviewRow<'a> {
    pub number: usize,
    pub line: u64,
    pub player: &'a str,
    pub moves: &'a [ReviewedMove],
}

impl ReviewedFile {
    /// Takes the review of the file's game with this `number`, counted from 1.
    pub fn add<G: Game>(
        &mut self,
        number: usize,
        record: &Record<G>,
        review: Review,
    ) -> &ReviewedGame {
        let players = players(record);
        self.annotated += &annotate(record, &players, &review);
        self.games.push_mut(ReviewedGame::new(
            title(number, record),
            players,
            &record.position,
            review,
        ))
    }

    /// Writes the games with their marks and comments, if there are any.
    pub fn write_records(&self, file: &Output) -> Result<()> {
        if self.annotated.is_empty() { Ok(()) } else { file.write(self.annotated.as_bytes()) }
    }

    /// Returns the page's path, unless no game has a move.
    pub fn write_page(mut self, player: &str, out: &Path) -> Result<Option<PathBuf>> {
        self.games.retain(|game| !game.review.moves.is_empty());
        if self.games.is_empty() {
            return Ok(None);
        }
        write_reviews(&self.games, player, out).map(Some)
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
