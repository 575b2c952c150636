//! OGN, the records of the Aalina engine: `D+3` is South's fourth pit, capturing three.

use cairn_core::{Ending, Game, GameExt, Move, Result, excerpt, require};

use super::dialect::Dialect;
use crate::board::Board;
use crate::id::number;
use crate::mancala::Mancala;

pub struct Ogn {
    pub variant: &'static str,
}

impl Dialect<Mancala> for Ogn {
    fn extension(&self) -> &'static str {
        "ogn"
    }

    fn variant(&self) -> Option<&'static str> {
        Some(self.variant)
    }

    fn seats(&self) -> [&'static str; 2] {
        ["South", "North"]
    }

    fn write_result(&self, ending: &Ending) -> String {
        let [south, north] = ending.score().unwrap_or_default();
        format!("{south}-{north}")
    }

    fn write_move(&self, game: &Mancala, board: &Board, mv: Move) -> String {
        match game.captures(board, mv) {
            0 => game.engine_move(board, mv),
            captured => format!("{}+{captured}", game.engine_move(board, mv)),
        }
    }

    fn read_move(&self, game: &Mancala, board: &Board, word: &str) -> Result<Move> {
        let Some((pit, claimed)) = word.split_once('+') else {
            return game.parse_move(board, word);
        };
        let (mv, claimed) = (game.parse_move(board, pit)?, number(claimed, "capture")?);
        let captured = game.captures(board, mv);
        // Some programs count the stones that a last move gathers as captured.
        let store = |board_then: &Board| game.size.score(board_then)[board.mover.index()];
        let gathered = u32::from(store(&game.play(board, mv)) - store(board));
        require!(
            claimed == captured || claimed == gathered,
            "`{}` captures {captured}, not {claimed}",
            excerpt(word)
        );
        Ok(mv)
    }
}
