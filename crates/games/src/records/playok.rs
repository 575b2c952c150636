//! Togyzkumalak's PGN, as PlayOK exports it: `87(10)` is pit 8, ending in a pit 7 and making the
//! kazan 10, and `68X` makes a tuzdyk.

use cairn_core::{Ending, Error, GameExt, Move, Position, RecordFormat, Result, excerpt, require};

use super::result::written_points;
use super::squares::read_squares;
use crate::board::Board;
use crate::id::number;
use crate::mancala::{Mancala, Sown, togyzkumalak};

/// Latin and Cyrillic.
const TUZDYK_MARKS: [char; 4] = ['X', 'x', 'Х', 'х'];

pub struct PlayOk;

/// What a move does, and the mover's kazan after it and before any stones are gathered.
fn outcome(game: &Mancala, board: &Board, mv: Move) -> (Sown, u32) {
    let mut after = *board;
    let sown = togyzkumalak::sow(game.size, &mut after, mv);
    (sown, game.size.score(&after)[board.mover.index()].into())
}

impl RecordFormat<Mancala> for PlayOk {
    fn extension(&self) -> &'static str {
        "pgn"
    }

    fn seats(&self) -> [&'static str; 2] {
        ["White", "Black"]
    }

    fn write_result(&self, _: &Position<Mancala>, ending: &Ending) -> String {
        written_points(ending)
    }

    fn write_move(&self, game: &Mancala, board: &Board, mv: Move) -> String {
        let (Sown { landing, captured, made_tuzdyk, .. }, kazan) = outcome(game, board, mv);
        let mark = match (made_tuzdyk, captured) {
            (true, _) => String::from("X"),
            (false, 0) => String::new(),
            (false, _) => format!("({kazan})"),
        };
        format!("{}{landing}{mark}", mv.index() + 1)
    }

    fn read_move(&self, position: &Position<Mancala>, word: &str) -> Result<Move> {
        let game = position.game();
        let board = position.state();
        if let Some(mv) = read_squares(game, board, word, |mv| outcome(game, board, mv).0.last_hole)
        {
            return mv;
        }
        let (shown, is_marked) = (excerpt(word), word.contains(TUZDYK_MARKS));
        let unmarked = word.replacen(TUZDYK_MARKS, "", 1);
        let (pits, total) = match unmarked.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
            Some((pits, total)) => (pits, Some(number(total, "kazan total")?)),
            None => (unmarked.as_str(), None),
        };
        let (origin, claimed) = match pits.as_bytes() {
            [_] => (pits, None),
            &[b'1'..=b'9', landing @ b'1'..=b'9'] => {
                (&pits[..1], Some(usize::from(landing - b'0')))
            }
            _ => return Err(Error::input(format!("`{shown}` is not a move such as 8 or 87(10)"))),
        };
        let mv = game.parse_move(board, origin)?;
        let (Sown { landing, made_tuzdyk, .. }, kazan) = outcome(game, board, mv);
        require!(claimed.is_none_or(|pit| pit == landing), "`{shown}` ends in pit {landing}");
        require!(made_tuzdyk || !is_marked, "`{shown}` makes no tuzdyk");

        require!(total.is_none_or(|total| total == kazan), "`{shown}` makes the kazan {kazan}");
        Ok(mv)
    }
}
