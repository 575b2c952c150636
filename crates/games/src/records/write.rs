//! Writing a game in the form that its players use, which `read_games` reads.

use cairn_core::{Game, Position, Seat};

use super::dialect::{Dialect, ID_TAG};
use super::dialects::dialect;

const LINE_WIDTH: usize = 79;

/// The ending of the names of a game's files.
pub fn extension<G: Game>(game: &G) -> &'static str {
    dialect(game).map_or("txt", |dialect| dialect.extension())
}

/// The text of one game, to be added to a file. A `remark` says why it ended early.
pub fn write_game<G: Game>(
    position: &Position<G>,
    players: [&str; 2],
    remark: Option<&str>,
) -> String {
    let game = position.game();
    let start = position.states()[0];
    let fen = (start != game.start()).then(|| game.format_position(&start));
    let Some(dialect) = dialect(game) else {
        let from = fen.map(|fen| format!("[{fen}] ")).unwrap_or_default();
        let moves = if position.plies() == 0 { String::from("*") } else { position.line() };
        let result = position.ending().map_or("unfinished", |ending| ending.winner_name());
        let comment = format!("{} v {}: {}", players[0], players[1], remark.unwrap_or(result));
        return format!("{from}{moves} # {}\n", comment.replace(char::is_control, " "));
    };
    let result =
        position.ending().map_or(String::from("*"), |ending| dialect.write_result(&ending));
    let ([first, second], id) = (dialect.seats(), game.id());
    let tags = [
        ("Variant", dialect.variant()),
        ("Event", Some("?")),
        ("Site", Some("Cairn")),
        ("Date", Some("????.??.??")),
        ("Round", Some("?")),
        (first, Some(players[0])),
        (second, Some(players[1])),
        ("Result", Some(&result)),
        ("FEN", fen.as_deref()),
        ("Termination", remark),
        (ID_TAG, Some(&id)),
    ];
    let tag = |(name, value): (&str, Option<&str>)| -> Option<String> {
        let value =
            value?.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
        Some(format!("[{name} \"{value}\"]\n"))
    };
    let tags: String = tags.into_iter().filter_map(tag).collect();
    format!("{tags}\n{}\n\n", wrapped(numbered_moves(dialect, position).chain([result])))
}

fn numbered_moves<G: Game>(
    dialect: &dyn Dialect<G>,
    position: &Position<G>,
) -> impl Iterator<Item = String> {
    let (game, mut turn) = (position.game(), 0);
    position.states().iter().zip(position.played()).map(move |(state, &mv)| {
        let dots = match game.mover(state) {
            Seat::First => ".",
            Seat::Second if turn == 0 => "...",
            Seat::Second => return dialect.write_move(game, state, mv),
        };
        turn += 1;
        format!("{turn}{dots} {}", dialect.write_move(game, state, mv))
    })
}

fn wrapped(items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE_WIDTH => *line += &format!(" {item}"),
            _ => lines.push(item),
        }
    }
    lines.join("\n")
}
