//! OGN, the records of the Aalina engine: `D+3` is South's fourth pit, capturing three.

use cairn_core::{Ending, Game, GameExt, Move, Position, RecordFormat, Result, excerpt, require};

use super::squares::read_squares;
use crate::board::Board;
use crate::id::number;
use crate::mancala::{Mancala, oware};

pub struct Ogn {
    pub variant: &'static str,
}

/// The stores of an Oware game that a majority has ended. Aualé leaves the other stones uncounted.
fn majority(position: &Position<Mancala>) -> Option<[f32; 2]> {
    let game = position.game();
    let board = match (position.states(), position.played()) {
        ([.., before, _], [.., mv]) => game.before_gathering(before, *mv),
        _ => *position.state(),
    };
    let is_won = game.name() == "oware" && game.size.has_majority(&board);
    is_won.then(|| game.size.score(&board).map(f32::from))
}

impl RecordFormat<Mancala> for Ogn {
    fn extension(&self) -> &'static str {
        "ogn"
    }

    fn variant(&self) -> Option<&'static str> {
        Some(self.variant)
    }

    fn seats(&self) -> [&'static str; 2] {
        ["South", "North"]
    }

    fn write_result(&self, position: &Position<Mancala>, ending: &Ending) -> String {
        let [south, north] = majority(position).or(ending.score()).unwrap_or_default();
        format!("{south}-{north}")
    }

    fn write_move(&self, game: &Mancala, board: &Board, mv: Move) -> String {
        match game.captures(board, mv) {
            0 => game.engine_move(board, mv),
            captured => format!("{}+{captured}", game.engine_move(board, mv)),
        }
    }

    fn read_move(&self, position: &Position<Mancala>, word: &str) -> Result<Move> {
        let game = position.game();
        let board = position.state();
        if let Some(mv) =
            read_squares(game, board, word, |mv| oware::sow(game.size, &mut { *board }, mv))
        {
            return mv;
        }
        let Some((pit, claimed)) = word.split_once('+') else {
            return game.parse_move(board, word);
        };
        let (mv, claimed) = (game.parse_move(board, pit)?, number(claimed, "capture")?);
        let captured = game.captures(board, mv);
        // Aualé counts the stones that a last move gathers as captured, after a repetition too.
        let gathered = || -> Option<f32> {
            let mut after = position.clone();
            after.push(mv);
            let seat = board.mover.index();
            Some(after.ending()?.score()?[seat] - f32::from(game.size.score(board)[seat]))
        };
        require!(
            claimed == captured || gathered() == Some(claimed as f32),
            "`{}` captures {captured}, not {claimed}",
            excerpt(word)
        );
        Ok(mv)
    }
}
