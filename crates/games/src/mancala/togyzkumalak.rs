//! Togyzkumalak: capture even pits, and win a tuzdyk with a three. Toguz-ad is its 1874 ancestor.

use cairn_core::{Layout, Move, Result, Seat, require};

use super::rules::{Profile, Rules};
use crate::board::{Board, Size};
use crate::board_text::fields;
use crate::id::number;

/// People's games stay under a quarter of this.
const PLY_CAP: usize = 2000;
/// What the network sees in a pit that is a tuzdyk.
const TUZDYK_CELL: i16 = -1;

#[derive(Debug)]
pub struct Togyzkumalak {
    name: &'static str,
    opens_from_first_pit: bool,
}

impl Togyzkumalak {
    pub const MODERN: Self = Self { name: "togyzkumalak", opens_from_first_pit: false };
    pub const TOGUZ_AD: Self = Self { name: "toguz-ad", opens_from_first_pit: true };
}

/// What a move did.
pub struct Sown {
    /// The number of the last pit, in whichever row it is.
    pub landing: usize,
    pub last_hole: usize,
    pub captured: u8,
    pub made_tuzdyk: bool,
}

pub fn sow(size: Size, board: &mut Board, mv: Move) -> Sown {
    let (mover, origin) = (board.mover, size.origin(board, mv));
    // One stone stays behind, unless it is the only one.
    let staying = u8::from(board.holes[origin] > 1);
    board.holes[origin] -= staying;
    let last = size.sow(board, origin, |hole| size.is_store(hole));
    board.holes[origin] += staying;
    for seat in Seat::BOTH {
        if let Some(tuzdyk) = size.tuzdyk(board, seat) {
            size.bank(board, tuzdyk, seat);
        }
    }

    let landing = last - size.pits_of(size.owner(last)).start + 1;
    let prey = if size.owner(last) == mover { 0 } else { board.holes[last] };
    let made_tuzdyk = prey == 3
        && board.tuzdyks[mover.index()] == 0
        && landing != size.pits
        && landing != usize::from(board.tuzdyks[mover.other().index()]);
    if made_tuzdyk {
        board.tuzdyks[mover.index()] = landing as u8;
    }
    let captures = made_tuzdyk || (prey > 0 && prey.is_multiple_of(2));
    let captured = if captures { size.bank(board, last, mover) } else { 0 };
    board.mover = mover.other();
    Sown { landing, last_hole: last, captured, made_tuzdyk }
}

/// Whether the mover has yet to move in a game that opens from the first pit.
fn is_first_move(size: Size, board: &Board) -> bool {
    let is_full = |row: &[u8], seeds: usize| row.iter().all(|&stones| usize::from(stones) == seeds);
    let other = size.row(board, board.mover.other());
    is_full(size.row(board, board.mover), size.seeds)
        && (is_full(other, size.seeds) || (other[0] == 1 && is_full(&other[1..], size.seeds + 1)))
}

impl Rules for Togyzkumalak {
    fn profile(&self) -> Profile {
        Profile { ends_on_repetition: false, ply_cap: PLY_CAP, ..Profile::new(self.name, 9, 9) }
    }

    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        if self.opens_from_first_pit && is_first_move(size, board) {
            moves.push(Move::new(0));
        } else {
            moves.extend(size.occupied(board));
        }
    }

    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8 {
        sow(size, board, mv).captured
    }

    fn trace(&self, size: Size, boards: &mut Vec<Board>, mv: Move) {
        let origin = size.origin(&boards[0], mv);
        let staying = u8::from(boards[0].holes[origin] > 1);
        boards[0].holes[origin] -= staying;
        size.trace(boards, origin, |hole| size.is_store(hole));
        boards.iter_mut().for_each(|board| board.holes[origin] += staying);
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        size.has_majority(board) || size.is_bare(board, board.mover)
    }

    /// 82 wins as it stands. After an atsyrau, the player who has stones left adds them.
    fn gather(&self, size: Size, board: &mut Board) {
        if !size.has_majority(board) {
            size.sweep(board);
        }
    }

    fn layout(&self, size: Size) -> Layout {
        size.layout(TUZDYK_CELL)
    }

    fn encode(&self, size: Size, board: &Board, cells: &mut [i16]) {
        size.encode(board, cells);
        for (row, owner) in [(0, board.mover.other()), (size.pits, board.mover)] {
            if let Some(pit) = board.tuzdyks[owner.index()].checked_sub(1) {
                cells[row + usize::from(pit)] = TUZDYK_CELL;
            }
        }
    }

    fn format(&self, size: Size, board: &Board) -> String {
        format!("{}-{}-{}", size.format(board), board.tuzdyks[0], board.tuzdyks[1])
    }

    fn parse(&self, size: Size, text: &str) -> Result<Board> {
        let fields = fields(text);
        let example = self.format(size, &size.start());
        let (mut board, extra) = size.parse_fields(text, &fields, 2, &example)?;
        for (seat, field) in Seat::BOTH.into_iter().zip(extra) {
            let pit = number(field, "tuzdyk")?;
            require!(pit < size.pits as u32, "a tuzdyk is a pit from 1 to 8, or 0; not {pit}");
            board.tuzdyks[seat.index()] = pit as u8;
            let stones = size.tuzdyk(&board, seat).map_or(0, |hole| board.holes[hole]);
            require!(stones == 0, "the tuzdyk in pit {pit} must be empty, but holds {stones}");
        }
        let [south, north] = board.tuzdyks;
        require!(south == 0 || south != north, "the two tuzdyks cannot both be pit {south}");
        Ok(board)
    }
}
