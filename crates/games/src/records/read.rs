//! Playing recorded games through, and checking all that their records claim.

use cairn_core::{Error, Game, GameExt, Move, Position, Result, excerpt, require};
use cairn_io::CsvTable;

use super::ID_TAG;
use super::dotless::{AMBIGUOUS, joined, next_rows, with_dots};
use super::joined::play_joined_moves;
use super::numbering::{Numbered, check_numbers, is_due};
use super::result::{check_end, is_possible, plain, points};
use super::scan::scan;
use super::table::rows;
use super::written::{Dots, Word, Written};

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
    /// The glyphs, `{comments}` and `(variations)` before the first move, and after each move.
    pub annotations: Vec<Vec<String>>,
}

/// Reads PGN, OGN, one game a line, or the `moves` column of a CSV file. Games that name no
/// position begin in `start`. A bad game does not keep the rest from being read.
pub fn read_games<'g, G: Game>(
    game: &'g G,
    start: G::State,
    text: &'g str,
) -> Result<impl Iterator<Item = Result<Record<G>>> + use<'g, G>> {
    let reader = Reader { game, start };
    let mut games: Box<dyn Iterator<Item = Written>> = match table(text)? {
        Some(table) => Box::new(rows(&table)?.into_iter()),
        None => {
            let mut lines = scan((1..).zip(text.lines())).peekable();
            let runs = std::iter::repeat_with(move || next_rows(&mut lines));
            let runs = runs.take_while(|rows| !rows.is_empty());
            let mut is_list = false;
            Box::new(runs.flat_map(move |mut rows| {
                rows.iter_mut().for_each(|row| row.is_listed = is_list);
                let games = reader.join_score_sheet(rows);
                is_list = is_list || reader.begins_list(&games[0]);
                games
            }))
        }
    };
    // Prose above the first tags is a title.
    let mut top: Vec<Written> = games.by_ref().take(TITLE_LINES).collect();
    if let Some(first) = top.iter().position(|game| !game.tags.is_empty()) {
        top.extract_if(..first, |game| reader.is_prose(game)).for_each(drop);
    }
    Ok(top.into_iter().chain(games).map(move |written| reader.read(written)))
}

fn table(text: &str) -> Result<Option<CsvTable>> {
    // A comment in a PGN file may have the word `moves` between commas.
    for line in text.lines().take(TITLE_LINES).map(str::trim_start) {
        if line.starts_with("1.") || line.starts_with('[') {
            return Ok(None);
        }
        if line.to_lowercase().contains("moves") {
            break;
        }
    }
    CsvTable::find(text, &["moves"])
}

#[derive(Clone)]
struct Reader<'g, G: Game> {
    game: &'g G,
    start: G::State,
}

impl<G: Game> Copy for Reader<'_, G> {}

impl<G: Game> Reader<'_, G> {
    fn is_prose(&self, written: &Written) -> bool {
        let Some(Word { text, .. }) = written.words.first() else { return false };
        let is_word = text.chars().count() > 1 && text.chars().all(char::is_alphabetic);
        is_word && play_word(&mut Position::new(self.game, self.start), text).is_err()
    }

    /// Whether this is plainly a game on one line.
    fn begins_list(&self, written: &Written) -> bool {
        let is_line = !written.spans_lines && written.moves_end() > 1;
        is_line && with_dots(written).is_none() && self.is_plain(written)
    }

    /// Lines that begin with 1, 2, 3 and so on are the rows of one game, or as many games.
    fn join_score_sheet(&self, rows: Vec<Written>) -> Vec<Written> {
        if rows.len() == 1 {
            return rows;
        }
        let mut sheet = joined(&rows);
        let are_short = rows.iter().all(|row| row.moves_end() <= 3);
        // Cairn ends each game that it writes on a line with a comment.
        let has_comment = |row: &Written| row.words.iter().any(|word| !word.annotations.is_empty());
        let fits = with_dots(&sheet).is_some_and(|dotted| self.play(&dotted).is_ok());
        let are_games = rows.iter().all(|row| self.is_plain(row));
        // These begin with 1 and 2 too often to be refused.
        let is_chance = rows[0].is_listed || (rows.len() == 2 && rows[0].words.len() == 2);
        if !(fits || are_short) || (are_games && (is_chance || rows.iter().all(has_comment))) {
            return rows;
        }
        if are_games {
            sheet.fault = Some((sheet.line, AMBIGUOUS));
        }
        vec![with_dots(&sheet).unwrap_or(sheet)]
    }

    /// Whether the words are legal moves, each in the game's plain notation.
    fn is_plain(&self, written: &Written) -> bool {
        let words = written.words[..written.moves_end()].iter().map(|word| word.text.as_str());
        self.play(written).is_ok_and(|record| record.position.line().split(' ').eq(words))
    }

    fn read(&self, mut written: Written) -> Result<Record<G>> {
        if let Some(list) = self.listed_moves(&written) {
            written.words.splice(..0, list);
            written.start = None;
            return self.play(&written);
        }
        match with_dots(&written) {
            Some(dotted) if !self.is_plain(&written) => {
                // A line of moves with a fault in it may count up by chance.
                let record = self.play(&dotted);
                if record.is_ok() || written.spans_lines {
                    return record;
                }
            }
            Some(dotted) if written.spans_lines || self.is_in_doubt(&written, &dotted) => {
                written.fault = Some((written.line, AMBIGUOUS));
            }
            _ => {}
        }
        self.play(&written)
    }

    /// Whether a line also reads with `dotted`'s numbers, and nothing marks it as a whole game.
    fn is_in_doubt(&self, written: &Written, dotted: &Written) -> bool {
        let is_closed = written.words.last().is_some_and(|last| !last.annotations.is_empty());
        let is_bare = !written.is_listed && !written.has_result() && !is_closed;
        let is_unfinished = |record: Record<G>| record.position.ending().is_none();
        is_bare && self.play(written).is_ok_and(is_unfinished) && self.play(dotted).is_ok()
    }

    /// The moves of a list as programs print it, `[3, 6, 2]`, where a position would stand.
    fn listed_moves(&self, written: &Written) -> Option<Vec<Word>> {
        let list = written.start.as_deref()?;
        if written.moves_end() > 0 || self.game.parse_position(list).is_ok() {
            return None;
        }
        let items = list.split([',', ' ', '\'', '"']).filter(|item| !item.is_empty());
        let words: Vec<Word> =
            items.map(|item| Word::new(written.line, item, Dots::None)).collect();
        let start = self.first_state(written.tag("FEN")).ok()?;
        play_word(&mut Position::new(self.game, start), &words.first()?.text).ok()?;
        Some(words)
    }

    fn first_state(&self, text: Option<&str>) -> Result<G::State> {
        match text {
            None | Some("") => Ok(self.start),
            Some(text) => self.game.parse_position(text),
        }
    }

    /// The position that a game begins in, and the words that follow it.
    fn opening<'w>(&self, written: &'w Written) -> Result<(G::State, &'w [Word])> {
        if let Some(id) = written.tag(ID_TAG) {
            let own = self.game.id();
            require!(
                id.eq_ignore_ascii_case(&own),
                "this is a game of {}, not of {own}",
                excerpt(id)
            );
        }
        let text = written.start.as_deref().or(written.tag("FEN")).filter(|text| !text.is_empty());
        // In a test suite, a line may be a position with no moves after it.
        if let ([word], None) = (&written.words[..], text)
            && word.text.matches('-').count() > 1
        {
            return Ok((self.game.parse_position(&word.text)?, &[]));
        }
        Ok((self.first_state(text)?, &written.words))
    }

    fn play(&self, written: &Written) -> Result<Record<G>> {
        if let Some((line, fault)) = written.fault {
            return Err(Error::input(format!("line {line}: {fault}")));
        }
        let line = written.line;
        let (start, words) =
            self.opening(written).map_err(|error| error.within(format_args!("line {line}")))?;
        let mut replay = Replay {
            position: Position::new(self.game, start),
            numbers: Vec::new(),
            results: Vec::from_iter(written.tag("Result")),
            annotations: vec![written.preface.clone()],
        };
        let played = (0..words.len()).try_for_each(|index| replay.take(written, index));
        let Replay { position, numbers, results, annotations } = replay;
        // A missing move also makes a later one illegal, so the numbers name the cause.
        check_numbers(&position, &numbers)?;
        played?;

        let last_line = words.last().map_or(line, |word| word.line);
        let is_bare = annotations[position.plies()].iter().any(|comment| comment == "{zero}");
        check_end(&position, &results, is_bare).map_err(|error| {
            error.within(format_args!("line {last_line}, after move {}", position.plies()))
        })?;

        let named = |[first, second]: [&str; 2]| -> Option<[String; 2]> {
            Some([written.tag(first)?.to_owned(), written.tag(second)?.to_owned()])
        };
        let players =
            [["South", "North"], ["White", "Black"], ["P1", "P2"]].into_iter().find_map(named);
        let result = results.into_iter().find(|result| !["", "*", "?"].contains(result)).map(plain);
        Ok(Record { line, position, players, result, tags: written.tags.clone(), annotations })
    }
}

/// A game as far as its words have been taken.
struct Replay<'w, G: Game> {
    position: Position<G>,
    numbers: Vec<Numbered<'w>>,
    results: Vec<&'w str>,
    annotations: Vec<Vec<String>>,
}

impl<'w, G: Game> Replay<'w, G> {
    /// Takes the word at `index` as a move number, a move or the result.
    fn take(&mut self, written: &'w Written, index: usize) -> Result<()> {
        let word = &written.words[index];
        let ply = self.position.plies();
        if word.is_number() && index + 1 < written.moves_end() {
            self.numbers.push(Numbered { ply, word });
        } else if word.is_number() && is_due(&self.position, &self.numbers, word) {
            // The record stops at a number, before its move.
        } else if let Err(error) = play_word(&mut self.position, &word.text) {
            let is_recorded = ply > 0 || !written.tags.is_empty();
            let is_result =
                word.text == "*" || (is_recorded && is_possible(&self.position, &word.text));
            if !is_result || index + 1 < written.words.len() {
                return Err(self.refusal(word, &error));
            }
            self.results.push(&word.text);
        }
        self.annotations.resize(self.position.plies() + 1, Vec::new());
        self.annotations[self.position.plies()].extend_from_slice(&word.annotations);
        Ok(())
    }

    fn refusal(&self, word: &Word, cause: &Error) -> Error {
        let advice = match points(&word.text) {
            Some(_) => "; nor is it a result that this game can have, so put spaces between moves",
            None => "",
        };
        let (line, number) = (word.line, self.position.plies() + 1);
        Error::input(format!("line {line}, move {number}: {cause}{advice}"))
    }
}

/// Reads a move as the game's records write it, or in its plain notation.
pub fn read_move<G: Game>(position: &Position<G>, word: &str) -> Result<Move> {
    position.check_goes_on(word)?;
    let game = position.game();
    match game.record_format() {
        Some(format) => format.read_move(position, word),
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
