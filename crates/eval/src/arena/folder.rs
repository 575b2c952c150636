//! A tournament's games, as rows and as records.

use std::path::Path;

use cairn_core::{Game, Outcome, Position, Result, Seat};
use cairn_games::records::{self, Header};
use cairn_io::{as_text, files, to_csv};
use serde::Serialize;

use super::matches::{Match, MatchResult, Pair, Played};

/// One line of `games.csv`.
#[derive(Serialize)]
struct GameRow {
    first: String,
    second: String,
    opening: usize,
    winner: &'static str,
    forfeit: Option<String>,
    moves: String,
}

/// Removes what [`add_match`] wrote, which a resumed tournament writes again.
pub fn clear(folder: &Path) {
    for name in ["games.csv", "games.txt", "games.ogn", "games.pgn", "matches.csv"] {
        let _ = std::fs::remove_file(folder.join(name));
    }
    let _ = std::fs::remove_dir_all(folder.join("games-ogn"));
}

/// Adds a match, with its games as rows and as records.
pub fn add_match<G: Game>(
    folder: &Path,
    contest: &Match<'_, G>,
    played: &[Pair],
    result: &MatchResult,
) -> Result<()> {
    let game = contest.openings[0].game();
    let mut rows = Vec::new();
    let mut texts = Vec::new();
    for (number, pair) in played.iter().enumerate() {
        for (seat_of_a, Played { moves, outcome, forfeit, .. }) in Seat::BOTH.into_iter().zip(pair)
        {
            let mut position = Position::start(game);
            for &mv in moves {
                position.push(mv);
            }
            let names =
                Seat::BOTH.map(|seat| contest.players[usize::from(seat != seat_of_a)].name());
            let winner = [seat_of_a.other().name(), "draw", seat_of_a.name()][*outcome as usize];
            let cause = forfeit.as_ref().map(|reason| format!("forfeit: {reason}"));
            let victor = if *outcome == Outcome::Win { seat_of_a } else { seat_of_a.other() };
            let early_end = cause.as_deref().map(|cause| (victor, cause));
            texts.push(records::write_game(
                &position,
                &Header { players: names, early_end, ..Header::default() },
            ));
            rows.push(GameRow {
                first: as_text(names[0]),
                second: as_text(names[1]),
                opening: number % contest.openings.len() + 1,
                winner,
                forfeit: forfeit.as_deref().map(as_text),
                moves: position.line(),
            });
        }
    }
    let shared = folder.join("games").with_extension(records::extension(game));
    files::append(&shared, |_| texts.concat().into())?;
    records::write_singly(&shared, &texts)?;
    files::append(&folder.join("games.csv"), |is_new| to_csv(rows, is_new))?;
    let row = MatchResult { a: as_text(&result.a), b: as_text(&result.b), ..result.clone() };
    files::append(&folder.join("matches.csv"), |is_new| to_csv([row], is_new))
}
