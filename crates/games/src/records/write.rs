//! Writing a game in the form that its players use, which `read_games` reads.

use std::path::{Path, PathBuf};

use cairn_core::{Ending, Game, Move, Position, Result, Seat};
use cairn_io::files;

use super::dialect::ID_TAG;
use super::dialects::dialect;
use super::result::{points, written_points};

const LINE_WIDTH: usize = 79;

/// What a record says besides its moves.
#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub players: [&'a str; 2],
    /// As PGN has it: `2026.03.31`.
    pub date: Option<&'a str>,
    /// The winner of a game that was not played out, and how it ended.
    pub early_end: Option<(Seat, &'a str)>,
    /// A mark and a comment for each move. Either may be empty.
    pub notes: &'a [(&'a str, String)],
    /// Tags of the record that the game was read from, which take the place of Cairn's own.
    pub tags: &'a [(String, String)],
}

/// The ending of the names of a game's files.
pub fn extension<G: Game>(game: &G) -> &'static str {
    dialect(game).map_or("txt", |dialect| dialect.extension())
}

/// A move as the game's records have it.
pub fn write_move<G: Game>(game: &G, state: &G::State, mv: Move) -> String {
    dialect(game)
        .map_or_else(|| game.format_move(state, mv), |dialect| dialect.write_move(game, state, mv))
}

/// Each ply's move number, which covers a turn of the first player and the reply to it.
pub fn move_numbers<G: Game>(position: &Position<G>) -> Vec<usize> {
    let mut turn = 0;
    let mut last = None;
    let number = |state: &G::State| -> usize {
        let mover = position.game().mover(state);
        turn += usize::from(last.is_none() || (last, mover) == (Some(Seat::Second), Seat::First));
        last = Some(mover);
        turn
    };
    position.states()[..position.plies()].iter().map(number).collect()
}

/// The text of one game, to be added to a file.
pub fn write_game<G: Game>(position: &Position<G>, header: &Header<'_>) -> String {
    let game = position.game();
    let start = position.states()[0];
    let fen = (start != game.start()).then(|| game.format_position(&start));
    let early_result = header.early_end.map(|(winner, _)| ["1-0", "0-1"][winner.index()]);
    let remark = header.early_end.map(|(winner, cause)| format!("{} by {cause}", winner.name()));
    let dialect = dialect(game);
    if dialect.is_none() && header.notes.is_empty() {
        let from = fen.map(|fen| format!("[{fen}] ")).unwrap_or_default();
        let moves = match (position.plies(), early_result) {
            (0, _) => String::from("*"),
            (_, Some(result)) => format!("{} {result}", position.line()),
            (_, None) => position.line(),
        };
        let result = position.ending().map_or("unfinished", |ending| ending.winner_name());
        let [first, second] = header.players;
        let date = header.date.map(|date| format!(", {date}")).unwrap_or_default();
        let comment = format!("{first} v {second}: {}{date}", remark.as_deref().unwrap_or(result));
        return format!("{from}{moves} # {}\n", comment.replace(char::is_control, " "));
    }
    let written = |ending: Ending| {
        dialect.map_or_else(|| written_points(&ending), |dialect| dialect.write_result(&ending))
    };
    let recorded =
        header.tags.iter().rfind(|(name, value)| name == "Result" && points(value).is_some());
    let unfinished = early_result.or(recorded.map(|(_, result)| result.as_str())).unwrap_or("*");
    let result = position.ending().map_or(unfinished.to_owned(), written);
    let [first, second] = dialect.map_or(["White", "Black"], |dialect| dialect.seats());
    let id = game.id();
    let own = [
        ("Variant", dialect.and_then(|dialect| dialect.variant())),
        ("Event", Some("?")),
        ("Site", Some("Cairn")),
        ("Date", header.date.or(Some("????.??.??"))),
        ("Round", Some("?")),
        (first, Some(header.players[0])),
        (second, Some(header.players[1])),
        ("Result", Some(&result)),
        ("FEN", fen.as_deref()),
        ("Termination", remark.as_deref()),
        (ID_TAG, Some(&id)),
    ];
    let mut tags: Vec<(&str, Option<&str>)> = own.into();
    for (name, value) in header.tags {
        match tags.iter_mut().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            Some((_, own)) => *own = Some(value),
            None => tags.push((name, Some(value))),
        }
    }
    let tags: String =
        tags.into_iter().filter_map(|(name, value)| Some(tag(name, value?))).collect();
    format!("{tags}\n{}\n\n", wrapped(movetext(position, header.notes).into_iter().chain([result])))
}

/// Aualé opens only files of one game. So OGN games that share the file `shared` are also written
/// one to a file, in a folder beside it. Returns the last one's path.
pub fn write_singly(shared: &Path, games: &[String]) -> Result<Option<PathBuf>> {
    let Some(stem) = shared.file_stem().filter(|_| shared.extension() == Some("ogn".as_ref()))
    else {
        return Ok(None);
    };
    let folder = shared.with_file_name(format!("{}-ogn", stem.display()));
    files::create_folder(&folder)?;
    let numbers = files::names_in(&folder).len() + 1..;
    let paths =
        numbers.map(|number| folder.join(format!("{number:05}.ogn"))).filter(|path| !path.exists());
    let write = |_, (game, path): (&String, PathBuf)| {
        files::write_atomically(&path, game.as_bytes()).map(|()| Some(path))
    };
    games.iter().zip(paths).try_fold(None, write)
}

fn tag(name: &str, value: &str) -> String {
    let value = value.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
    format!("[{name} \"{value}\"]\n")
}

fn movetext<G: Game>(position: &Position<G>, notes: &[(&str, String)]) -> Vec<String> {
    let game = position.game();
    let numbers = move_numbers(position);
    let mut items = Vec::new();
    for (ply, (state, &mv)) in position.states().iter().zip(position.played()).enumerate() {
        let number = match game.mover(state) {
            _ if ply > 0 && numbers[ply - 1] == numbers[ply] => String::new(),
            Seat::First => format!("{}. ", numbers[ply]),
            Seat::Second => format!("{}... ", numbers[ply]),
        };
        let (mark, comment) = notes.get(ply).map_or(("", ""), |(mark, comment)| (mark, comment));
        items.push(format!("{number}{}{mark}", write_move(game, state, mv)));
        if !comment.is_empty() {
            items.push(format!(
                "{{{}}}",
                comment.replace(|c: char| c == '}' || c.is_control(), " ")
            ));
        }
    }
    items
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
