//! Playing recorded games through, and checking all that their records claim.

use cairn_core::{Error, Game, GameExt, Move, Position, Result, excerpt};
use cairn_io::CsvTable;

use super::dialect::ID_TAG;
use super::dialects::dialect;
use super::joined::play_joined_moves;
use super::result::{check_end, is_possible, plain, points};
use super::scan::{Written, scan};
use super::table::rows;

const TITLE_LINES: usize = 20;

/// A game that was read.
pub struct Record<G: Game> {
    /// Where it begins in its file.
    pub line: u64,
    pub position: Position<G>,
    /// The first and the second player, if the record names them.
    pub players: Option<[String; 2]>,
    /// The result as the record has it, which tells of resignations too.
    pub result: Option<String>,
    pub tags: Vec<(String, String)>,
}

/// Reads PGN, OGN, one game a line, or the `moves` column of a CSV file. Games that name no
/// position begin in `start`. A bad game does not keep the rest from being read.
pub fn read_games<'g, G: Game>(
    game: &'g G,
    start: G::State,
    text: &'g str,
) -> Result<impl Iterator<Item = Result<Record<G>>> + use<'g, G>> {
    // A comment in a PGN file may have the word `moves` between commas.
    let is_movetext =
        |line: &str| line.trim_start().starts_with("1.") || line.trim_start().starts_with('[');
    let is_tagged = text
        .lines()
        .take(TITLE_LINES)
        .take_while(|line| !line.to_lowercase().contains("moves"))
        .any(is_movetext);
    let mut games: Box<dyn Iterator<Item = Written>> =
        match if is_tagged { None } else { CsvTable::find(text, &["moves"])? } {
            Some(table) => Box::new(rows(&table)?.into_iter()),
            None => Box::new(scan((1..).zip(text.lines()))),
        };
    // Prose above the first tags is a title.
    let is_prose = |written: &Written| -> bool {
        let is_word =
            |word: &str| word.chars().count() > 1 && word.chars().all(char::is_alphabetic);
        written.words.first().is_some_and(|(_, word)| {
            is_word(word) && play_word(&mut Position::new(game, start), word).is_err()
        })
    };
    let mut top: Vec<Written> = games.by_ref().take(TITLE_LINES).collect();
    if let Some(first) = top.iter().position(|game| !game.tags.is_empty()) {
        top.extract_if(..first, |game| is_prose(game)).for_each(drop);
    }
    Ok(top.into_iter().chain(games).map(move |written| read_game(game, start, &written)))
}

fn read_game<G: Game>(game: &G, start: G::State, written: &Written) -> Result<Record<G>> {
    let line = written.line;
    let at_start = |error: Error| -> Error { error.within(format_args!("line {line}")) };
    if let Some((line, fault)) = written.fault {
        return Err(Error::input(format!("line {line}: {fault}")));
    }
    if let Some(id) = written.tag(ID_TAG).filter(|id| !id.eq_ignore_ascii_case(&game.id())) {
        return Err(at_start(Error::input(format!(
            "this is a game of {}, not of {}",
            excerpt(id),
            game.id()
        ))));
    }
    let text = written.start.as_deref().or(written.tag("FEN")).filter(|text| !text.is_empty());
    // In a test suite, a line may be a position with no moves after it.
    if let ([(_, word)], None) = (&written.words[..], text)
        && word.matches('-').count() > 1
    {
        let position = Position::parse(game, word).map_err(at_start)?;
        return Ok(Record { line, position, players: None, result: None, tags: Vec::new() });
    }
    let start = text.map_or(Ok(start), |text| game.parse_position(text)).map_err(at_start)?;

    let mut position = Position::new(game, start);
    let mut results = Vec::from_iter(written.tag("Result"));
    let is_recorded = |position: &Position<G>| position.plies() > 0 || !written.tags.is_empty();
    for (index, (line, word)) in written.words.iter().enumerate() {
        let is_last = index + 1 == written.words.len();
        match play_word(&mut position, word) {
            Ok(()) => {}
            Err(_)
                if is_last
                    && (word == "*"
                        || (is_recorded(&position) && is_possible(&position, word))) =>
            {
                results.push(word)
            }
            Err(error) => {
                let advice = if points(word).is_some() {
                    "; nor is it a result that this game can have, so put spaces between moves"
                } else {
                    ""
                };
                return Err(Error::input(format!(
                    "line {line}, move {}: {error}{advice}",
                    position.plies() + 1
                )));
            }
        }
    }
    let last_line = written.words.last().map_or(line, |word| word.0);
    check_end(&position, &results, written.closing_comment.as_deref()).map_err(|error| {
        error.within(format_args!("line {last_line}, after move {}", position.plies()))
    })?;

    let named = |tags: [&str; 2]| -> Option<[String; 2]> {
        Some([written.tag(tags[0])?.to_owned(), written.tag(tags[1])?.to_owned()])
    };
    let players =
        [["South", "North"], ["White", "Black"], ["P1", "P2"]].into_iter().find_map(named);
    let result = results.into_iter().find(|result| !["", "*", "?"].contains(result)).map(plain);
    Ok(Record { line, position, players, result, tags: written.tags.clone() })
}

/// Reads a move as the game's records write it, or in its plain notation.
pub fn read_move<G: Game>(position: &Position<G>, word: &str) -> Result<Move> {
    position.check_goes_on(word)?;
    let game = position.game();
    match dialect(game) {
        Some(dialect) => dialect.read_move(position, word),
        None => game.parse_move(position.state(), word),
    }
}

/// Plays one move, or several letters that are joined as engines join them, up to any fault.
fn play_word<G: Game>(position: &mut Position<G>, word: &str) -> Result<()> {
    let error = match read_move(position, word) {
        Ok(mv) => {
            position.push(mv);
            return Ok(());
        }
        Err(error) if !word.chars().all(|c| c.is_ascii_alphabetic()) => return Err(error),
        Err(error) => error,
    };
    let plies = position.plies();
    play_joined_moves(position, word)
        .map_err(|later| if position.plies() > plies { later } else { error })
}
