//! Playing recorded games through, and checking all that their records claim.

use cairn_core::{Ending, Error, Game, GameExt, Move, Position, Result, Seat, excerpt, require};
use cairn_io::CsvTable;
use rustc_hash::FxHashMap;

use super::dialect::ID_TAG;
use super::dialects::dialect;
use super::joined::play_joined_moves;
use super::scan::{Written, points, scan};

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
            Some(table) => {
                let has_starts = table.header.iter().any(|name| name == "position");
                let starts: FxHashMap<u64, String> = if has_starts {
                    table.column("position")?.into_iter().collect()
                } else {
                    FxHashMap::default()
                };
                let cell = move |(line, cell): (u64, String)| -> Vec<Written> {
                    let mut games: Vec<Written> =
                        scan([(line, if cell.is_empty() { "*" } else { cell.as_str() })]).collect();
                    games.iter_mut().for_each(|game| {
                        game.start = game.start.take().or(starts.get(&line).cloned())
                    });
                    games
                };
                Box::new(table.column("moves")?.into_iter().flat_map(cell))
            }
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
    let start = text.map_or(Ok(start), |text| game.parse_position(text)).map_err(at_start)?;

    let mut position = Position::new(game, start);
    let mut results = Vec::from_iter(written.tag("Result"));
    for (index, (line, word)) in written.words.iter().enumerate() {
        let number = position.plies() + 1;
        let is_last = index + 1 == written.words.len();
        match play_word(&mut position, word) {
            Err(_) if is_last && (word == "*" || points(word).is_some()) => results.push(word),
            played => {
                played.map_err(|error| error.within(format_args!("line {line}, move {number}")))?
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
    let players = named(["South", "North"]).or_else(|| named(["White", "Black"]));
    let result = results.into_iter().find(|result| points(result).is_some()).map(str::to_owned);
    Ok(Record { line, position, players, result })
}

/// Plays one move, or several letters that are joined as engines join them.
fn play_word<G: Game>(position: &mut Position<G>, word: &str) -> Result<()> {
    require!(position.ending().is_none(), "`{}` follows the end of the game", excerpt(word));
    let game = position.game();
    let read: Result<Move> = match dialect(game) {
        Some(dialect) => dialect.read_move(game, position.state(), word),
        None => game.parse_move(position.state(), word),
    };
    let plies = position.plies();
    read.map(|mv| position.push(mv)).or_else(|error| {
        let is_letters = word.chars().all(|c| c.is_ascii_alphabetic());
        if is_letters && play_joined_moves(position, word).is_ok() {
            return Ok(());
        }
        position.rewind(plies);
        Err(error)
    })
}

/// Checks the results that a record gives against the board, if the game was played out.
fn check_end<G: Game>(
    position: &Position<G>,
    results: &[&str],
    comment: Option<&str>,
) -> Result<()> {
    let Some(ending) = position.ending() else {
        let mut winners = results
            .iter()
            .filter_map(|result| points(result))
            .map(|[first, second]| first.total_cmp(&second));
        require!(
            winners.next().is_none_or(|first| winners.all(|other| other == first)),
            "the results {} disagree",
            excerpt(&results.join(" and "))
        );
        require!(
            comment != Some("zero"),
            "{{zero}} says that the mover has no stones, which is not so"
        );
        return Ok(());
    };
    for result in results {
        let actual = match (ending.score(), ending.winner()) {
            (Some([first, second]), _) => format!("{first}-{second}"),
            (None, Some(winner)) => format!("in a win for the {} player", winner.name()),
            (None, None) => String::from("in a draw"),
        };
        let agrees = points(result).is_none_or(|claimed| agrees(claimed, &ending));
        require!(agrees, "the result is given as {}, but the game ends {actual}", excerpt(result));
    }
    Ok(())
}

/// Points, and scores from before the last stones were gathered, need only name the right winner.
fn agrees([first, second]: [f32; 2], ending: &Ending) -> bool {
    match ending.score() {
        Some(score) if score[0] + score[1] == first + second => score == [first, second],
        _ => first.total_cmp(&second) == ending.margin(Seat::First).cmp(&0),
    }
}
