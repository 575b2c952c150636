//! Writing a game in the form that its players use, which `read_games` reads.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Move, Position, Result, Seat};
use cairn_io::files;

use super::ID_TAG;
use super::numbering::move_numbers;
use super::read::read_games;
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
    /// That record's glyphs, comments and variations: before the first move, and after each move.
    pub annotations: &'a [Vec<String>],
}

/// The ending of the names of a game's files.
pub fn extension<G: Game>(game: &G) -> &'static str {
    game.record_format().map_or("txt", |format| format.extension())
}

/// A move as the game's records have it.
pub fn write_move<G: Game>(game: &G, state: &G::State, mv: Move) -> String {
    match game.record_format() {
        Some(format) => format.write_move(game, state, mv),
        None => game.format_move(state, mv),
    }
}

/// The text of one game, to be added to a file.
pub fn write_game<G: Game>(position: &Position<G>, header: &Header<'_>) -> String {
    let has_extras = !header.notes.is_empty() || !header.annotations.is_empty();
    if position.game().record_format().is_none() && !has_extras {
        return one_line(position, header);
    }
    let result = result(position, header);
    let mut items = movetext(position, header);
    items.push(result.clone());
    format!("{}\n{}\n\n", tags(position, header, &result), wrapped(items))
}

impl Header<'_> {
    fn early_result(&self) -> Option<&'static str> {
        self.early_end.map(|(winner, _)| ["1-0", "0-1"][winner.index()])
    }

    fn termination(&self) -> Option<String> {
        self.early_end.map(|(winner, cause)| format!("{} by {cause}", winner.name()))
    }
}

/// The position that a game began in, unless that is the usual one.
fn own_start<G: Game>(position: &Position<G>) -> Option<String> {
    let (game, start) = (position.game(), &position.states()[0]);
    (*start != game.start()).then(|| game.format_position(start))
}

fn one_line<G: Game>(position: &Position<G>, header: &Header<'_>) -> String {
    let from = own_start(position).map(|start| format!("[{start}] ")).unwrap_or_default();
    let moves = match (position.plies(), header.early_result()) {
        (0, _) => String::from("*"),
        (_, Some(result)) => format!("{} {result}", position.line()),
        (_, None) => position.line(),
    };
    let winner = position.ending().map_or("unfinished", |ending| ending.winner_name());
    let result = header.termination().unwrap_or(winner.to_owned());
    let [first, second] = header.players;
    let date = header.date.map(|date| format!(", {date}")).unwrap_or_default();
    let comment = format!("{first} v {second}: {result}{date}");
    format!("{from}{moves} # {}\n", comment.replace(char::is_control, " "))
}

fn result<G: Game>(position: &Position<G>, header: &Header<'_>) -> String {
    if let Some(ending) = position.ending() {
        return match position.game().record_format() {
            Some(format) => format.write_result(position, &ending),
            None => written_points(&ending),
        };
    }
    let recorded =
        header.tags.iter().rfind(|(name, value)| name == "Result" && points(value).is_some());
    let recorded = recorded.map_or("*", |(_, result)| result);
    header.early_result().unwrap_or(recorded).to_owned()
}

fn tags<G: Game>(position: &Position<G>, header: &Header<'_>, result: &str) -> String {
    let format = position.game().record_format();
    let [first, second] = format.as_ref().map_or(["White", "Black"], |format| format.seats());
    let (id, start) = (position.game().id(), own_start(position));
    let termination = header.termination();
    let mut tags = vec![
        ("Variant", format.as_ref().and_then(|format| format.variant())),
        ("Event", Some("?")),
        ("Site", Some("Cairn")),
        ("Date", header.date.or(Some("????.??.??"))),
        ("Round", Some("?")),
        (first, Some(header.players[0])),
        (second, Some(header.players[1])),
        ("Result", Some(result)),
        ("FEN", start.as_deref()),
        ("Termination", termination.as_deref()),
        (ID_TAG, Some(&id)),
    ];
    for (name, value) in header.tags {
        match tags.iter_mut().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            Some((_, own)) => *own = Some(value),
            None => tags.push((name, Some(value))),
        }
    }
    tags.into_iter().filter_map(|(name, value)| Some(tag(name, value?))).collect()
}

fn tag(name: &str, value: &str) -> String {
    let value = value.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
    format!("[{name} \"{value}\"]\n")
}

fn movetext<G: Game>(position: &Position<G>, header: &Header<'_>) -> Vec<String> {
    let game = position.game();
    let numbers = move_numbers(position);
    let mut items = header.annotations.first().cloned().unwrap_or_default();
    for (ply, (state, &mv)) in position.states().iter().zip(position.played()).enumerate() {
        let number = match game.mover(state) {
            _ if ply > 0 && numbers[ply - 1] == numbers[ply] => String::new(),
            Seat::First => format!("{}. ", numbers[ply]),
            Seat::Second => format!("{}... ", numbers[ply]),
        };
        let mut annotations = header.annotations.get(ply + 1).cloned().unwrap_or_default();
        if let Some((mark, comment)) = header.notes.get(ply) {
            add_note(&mut annotations, mark, comment);
        }
        let has_suffix = annotations.first().is_some_and(|first| is_suffix(first));
        let suffix = if has_suffix { annotations.remove(0) } else { String::new() };
        items.push(format!("{number}{}{suffix}", write_move(game, state, mv)));
        items.extend(annotations);
    }
    items
}

/// The marks that are written straight after a move, in the order of their numbers in PGN.
const SUFFIXES: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

fn is_suffix(annotation: &str) -> bool {
    SUFFIXES.contains(&annotation)
}

/// Adds a mark and a comment to those that a move has, unless it has them already.
fn add_note(annotations: &mut Vec<String>, mark: &str, comment: &str) {
    if let Some(index) = SUFFIXES.iter().position(|suffix| *suffix == mark) {
        let numbered = format!("${}", index + 1);
        match annotations.first() {
            _ if annotations.iter().any(|own| own == mark || *own == numbered) => {}
            // Two suffixes would read as a third: `!` and `?` as `!?`.
            Some(first) if is_suffix(first) => annotations.insert(1, numbered),
            _ => annotations.insert(0, mark.to_owned()),
        }
    }
    let braced = format!("{{{}}}", comment.replace(|c: char| c == '}' || c.is_control(), " "));
    if !comment.is_empty() && !annotations.contains(&braced) {
        annotations.push(braced);
    }
}

fn wrapped(items: Vec<String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE_WIDTH => *line += &format!(" {item}"),
            _ => lines.push(item),
        }
    }
    lines.join("\n")
}

/// Whether `text` is mostly records of `game`, and one more could be written after them.
pub fn can_append<G: Game>(game: &G, text: &str) -> bool {
    let counts = |text: &str| -> [usize; 2] {
        let (mut good, mut all) = (0, 0);
        for record in read_games(game, game.start(), text).into_iter().flatten() {
            all += 1;
            // A line of a file of positions reads as a game with nothing in it.
            good += usize::from(
                record.is_ok_and(|record| record.position.plies() > 0 || !record.tags.is_empty()),
            );
        }
        [good, all]
    };
    let mut sample = Position::start(game);
    sample.push(sample.legal_moves()[0]);
    let [good, all] = counts(text);
    let longer = format!("{text}\n{}", write_game(&sample, &Header::default()));
    text.trim().is_empty() || (2 * good > all && counts(&longer) == [good + 1, all + 1])
}

/// Aualé opens only files of one game. So OGN games that share the file `shared` are also written
/// one to a file, in a folder beside it. Returns the last one's path.
pub fn write_singly(shared: &Path, games: &[String]) -> Result<Option<PathBuf>> {
    if shared.extension() != Some("ogn".as_ref()) {
        return Ok(None);
    }
    let stem = shared.file_stem().unwrap_or_default();
    let folder = shared.with_file_name(format!("{}-ogn", stem.display()));
    files::create_folder(&folder)?;
    let numbers = files::names_in(&folder).len() + 1..;
    let paths = numbers.map(|number| folder.join(format!("{number:05}.ogn")));
    let mut last = None;
    for (game, path) in games.iter().zip(paths.filter(|path| !path.exists())) {
        files::write_atomically(&path, game.as_bytes())?;
        last = Some(path);
    }
    Ok(last)
}
