//! Kalah: sow into your own store, move again from it, capture from an empty pit.

use std::str::FromStr;

use cairn_core::{Ending, Error, Game, Layout, Move, Picture, Result, Seat};

use crate::board::{Board, Size};
use crate::id::Id;
use crate::{picture, settings};

/// Kalah, parsed from an id such as `kalah:6x4` or `kalah:6x4:empty-capture`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Kalah {
    #[doc(hidden)]
    pub size: Size,
    /// Whether a stone that lands in an empty own pit is banked even if it faces an empty one.
    #[doc(hidden)]
    pub empty_capture: bool,
}

impl FromStr for Kalah {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut id = Id::of("kalah", text)?;
        let empty_capture = id.take_flag("empty-capture");
        id.finish(&["empty-capture"])?;
        Ok(Self { size: Size::from_id(&id, Size { pits: 6, seeds: 6 })?, empty_capture })
    }
}

impl Kalah {
    /// Makes a move. Returns the board, and the stones that were captured.
    #[inline]
    fn sow(&self, mut board: Board, mv: Move) -> (Board, u8) {
        let (size, mover, origin) = (self.size, board.mover, self.size.origin(&board, mv));
        let last = size.sow(&mut board, origin, |hole| hole == size.store(mover.other()));
        let mut captured = 0;
        if size.pits_of(mover).contains(&last)
            && board.holes[last] == 1
            && (self.empty_capture || board.holes[size.facing(last)] > 0)
        {
            captured = size.bank(&mut board, last, mover)
                + size.bank(&mut board, size.facing(last), mover);
        }
        if last != size.store(mover) {
            board.mover = mover.other();
        }
        (board, captured)
    }

    #[inline]
    fn is_over(&self, board: &Board) -> bool {
        Seat::BOTH.into_iter().any(|seat| self.size.is_bare(board, seat))
    }
}

impl Game for Kalah {
    type State = Board;

    fn id(&self) -> String {
        format!("kalah:{}{}", self.size, if self.empty_capture { ":empty-capture" } else { "" })
    }

    #[inline]
    fn legal_moves(&self, board: &Board, moves: &mut Vec<Move>) {
        moves.extend(self.size.occupied(board));
    }

    #[inline]
    fn play(&self, board: &Board, mv: Move) -> Board {
        let (mut board, _) = self.sow(*board, mv);
        if self.is_over(&board) {
            self.size.sweep(&mut board);
        }
        board
    }

    #[inline]
    fn ending(&self, board: &Board) -> Option<Ending> {
        self.is_over(board).then(|| self.size.settle(*board))
    }

    fn start(&self) -> Board {
        self.size.start()
    }

    #[inline]
    fn mover(&self, board: &Board) -> Seat {
        board.mover
    }

    fn layout(&self) -> Layout {
        self.size.layout(0)
    }

    #[inline]
    fn encode(&self, board: &Board, cells: &mut [i16]) {
        self.size.encode(board, cells);
    }

    fn format_position(&self, board: &Board) -> String {
        self.size.format(board)
    }

    fn parse_position(&self, text: &str) -> Result<Board> {
        self.size.parse(text)
    }

    fn engine_move(&self, board: &Board, mv: Move) -> String {
        Size::letter(board.mover, mv.index())
    }

    fn captures(&self, board: &Board, mv: Move) -> u32 {
        self.sow(*board, mv).1.into()
    }

    fn ending_cause(&self, _: &Board, _: Move) -> Option<String> {
        Some(String::from("a row is empty"))
    }

    fn picture(&self, board: &Board, moves: &[Move]) -> Picture {
        picture::two_rows(self.size, false, board, moves)
    }

    fn animation(&self, board: &Board, mv: Move) -> Vec<Picture> {
        let (size, mut boards) = (self.size, vec![*board]);
        let is_passed = |hole: usize| hole == size.store(board.mover.other());
        size.trace(&mut boards, size.origin(board, mv), is_passed);
        picture::frames(&boards).map(|board| self.picture(board, &[])).collect()
    }

    fn settings(&self) -> Vec<&'static str> {
        let mut settings = vec![settings::SOWING, settings::KALAH];
        if self.size.stones() > 48 {
            settings.push(settings::LONG_GAMES);
        }
        settings
    }

    fn diagram(&self, board: &Board) -> String {
        self.size.diagram(board, false)
    }

    #[inline]
    fn score(&self, board: &Board) -> Option<[u16; 2]> {
        Some(self.size.score(board))
    }

    fn stones_in_play(&self, board: &Board) -> u32 {
        self.size.stones_in_play(board)
    }

    fn adjudicate(&self, board: &Board) -> Ending {
        self.size.settle(*board)
    }
}
