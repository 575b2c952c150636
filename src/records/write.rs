//! Writing a game in the form that its players use, which [`read_games`](super::read_games) reads.

use super::ID_TAG;
use crate::game::{Game, History, Seat};
use crate::games::{Dialect, Kit};

const LINE_WIDTH: usize = 79;

/// The ending of the names of a game's files.
pub fn extension<G: Game>(kit: &Kit<G>) -> &'static str {
    kit.dialect.as_ref().map_or("txt", |dialect| dialect.extension())
}

/// The text of one game, to be added to a file. A `remark` says why it ended early.
pub fn write_game<G: Game>(
    kit: &Kit<G>,
    history: &History<'_, G>,
    players: [&str; 2],
    remark: Option<&str>,
) -> String {
    let start = history.states()[0];
    let position = (start != kit.game.start()).then(|| kit.game.format_position(&start));
    let Some(dialect) = &kit.dialect else {
        let from = position.map(|position| format!("[{position}] ")).unwrap_or_default();
        let moves = if history.plies() == 0 { String::from("*") } else { history.line() };
        let result = history.ending().map_or("unfinished", |ending| ending.winner_name());
        let comment = format!("{} v {}: {}", players[0], players[1], remark.unwrap_or(result));
        return format!("{from}{moves} # {}\n", comment.replace(char::is_control, " "));
    };
    let result = history.ending().map_or(String::from("*"), |ending| dialect.write_result(&ending));
    let ([first, second], id) = (dialect.seats(), kit.game.id());
    let tags = [
        ("Variant", dialect.variant()),
        ("Event", Some("?")),
        ("Site", Some("Cairn")),
        ("Date", Some("????.??.??")),
        ("Round", Some("?")),
        (first, Some(players[0])),
        (second, Some(players[1])),
        ("Result", Some(&result)),
        ("FEN", position.as_deref()),
        ("Termination", remark),
        (ID_TAG, Some(&id)),
    ];
    let tag = |(name, value): (&str, Option<&str>)| -> Option<String> {
        let value =
            value?.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
        Some(format!("[{name} \"{value}\"]\n"))
    };
    let tags: String = tags.into_iter().filter_map(tag).collect();
    format!("{tags}\n{}\n\n", wrapped(numbered_moves(dialect.as_ref(), history).chain([result])))
}

fn numbered_moves<G: Game>(
    dialect: &dyn Dialect<G>,
    history: &History<'_, G>,
) -> impl Iterator<Item = String> {
    let (game, mut turn) = (history.game(), 0);
    history.states().iter().zip(history.played()).map(move |(state, &mv)| {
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
