//! A tournament's games, kept match by match so that an interruption loses few.

use std::path::Path;

use cairn_core::{Game, Position, Result, Seat, require};
use cairn_games::records;
use cairn_io::{as_text, files, to_csv};
use serde::Serialize;

use super::matches::{Match, MatchResult, Pair, Played};

/// One line of `games.csv`.
#[derive(Serialize)]
struct GameRow<'a> {
    first: String,
    second: String,
    opening: usize,
    winner: &'static str,
    forfeit: Option<&'a str>,
    moves: String,
}

/// Makes the folder before any game is played, and refuses one that has anything in it.
pub fn reserve(folder: &Path) -> Result<()> {
    require!(
        !folder.is_file() && files::names_in(folder).is_empty(),
        FolderTaken: "{} is not an empty folder, and Cairn will not overwrite it",
        folder.display()
    );
    files::create_folder(folder)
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
    let mut text = String::new();
    for (number, pair) in played.iter().enumerate() {
        for (seat_of_a, Played { moves, outcome, forfeit, .. }) in Seat::BOTH.into_iter().zip(pair)
        {
            let mut position = Position::start(game);
            moves.iter().for_each(|&mv| position.push(mv));
            let names =
                Seat::BOTH.map(|seat| contest.players[usize::from(seat != seat_of_a)].name());
            let winner = [seat_of_a.other().name(), "draw", seat_of_a.name()][*outcome as usize];
            let remark = forfeit.as_ref().map(|reason| format!("{winner} by forfeit: {reason}"));
            text += &records::write_game(&position, names, remark.as_deref());
            rows.push(GameRow {
                first: as_text(names[0]),
                second: as_text(names[1]),
                opening: number % contest.openings.len() + 1,
                winner,
                forfeit: forfeit.as_deref(),
                moves: position.line(),
            });
        }
    }
    files::append(&folder.join("games").with_extension(records::extension(game)), |_| text.into())?;
    files::append(&folder.join("games.csv"), |is_new| to_csv(rows, is_new))?;
    let row = MatchResult { a: as_text(&result.a), b: as_text(&result.b), ..result.clone() };
    files::append(&folder.join("matches.csv"), |is_new| to_csv([row], is_new))
}
