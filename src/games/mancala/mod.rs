//! The two-row games other than Kalah. Each has a file that states its [`Rules`].
//!
//! They share one type, so that the search and the commands are compiled once for them all.

pub(super) mod awari;
mod congkak;
mod halusa;
mod ogn;
mod oware;
mod pallanguzhi;
mod playok;
#[cfg(test)]
mod tests;
mod togyzkumalak;
mod wari;

use std::fmt::Debug;
use std::str::FromStr;

use super::Kit;
use super::board::{Board, Size};
use super::id::Id;
use crate::error::{Error, Result, require};
use crate::game::{DEFAULT_PLY_CAP, Ending, Game, Layout, Move, Seat};
use crate::oracle::Resources;

const FAMILY: [&dyn Rules; 8] = [
    &oware::Oware,
    &awari::Awari,
    &wari::Wari,
    &togyzkumalak::Togyzkumalak::MODERN,
    &togyzkumalak::Togyzkumalak::TOGUZ_AD,
    &pallanguzhi::Pallanguzhi,
    &congkak::Congkak,
    &halusa::Halusa,
];

/// What a game's id and history need to know of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    name: &'static str,
    usual: Size,
    /// Whether the id may give another size.
    resizable: bool,
    ends_on_repetition: bool,
    ply_cap: usize,
}

impl Profile {
    const fn new(name: &'static str, pits: usize, seeds: usize) -> Self {
        Self {
            name,
            usual: Size { pits, seeds },
            resizable: false,
            ends_on_repetition: true,
            ply_cap: DEFAULT_PLY_CAP,
        }
    }
}

/// What sets one two-row game apart.
pub(super) trait Rules: Debug + Sync {
    fn profile(&self) -> Profile;

    /// Makes a move and passes the turn as the rules say. Returns the stones that it captured.
    fn sow(&self, size: Size, board: &mut Board, mv: Move) -> u8;

    fn legal_moves(&self, size: Size, board: &Board, moves: &mut Vec<Move>) {
        moves.extend(size.occupied(board));
    }

    fn is_over(&self, size: Size, board: &Board) -> bool {
        size.is_bare(board, board.mover)
    }

    /// Deals with the stones that are left when the game is over.
    fn gather(&self, size: Size, board: &mut Board) {
        size.sweep(board);
    }

    /// The result of a repetition, or of the ply cap.
    fn adjudicate(&self, size: Size, board: &Board) -> Ending {
        size.settle(*board)
    }

    fn layout(&self, size: Size) -> Layout {
        size.layout(0)
    }

    fn encode(&self, size: Size, board: &Board, cells: &mut [i16]) {
        size.encode(board, cells);
    }

    fn format(&self, size: Size, board: &Board) -> String {
        size.format(board)
    }

    fn parse(&self, size: Size, text: &str) -> Result<Board> {
        size.parse(text)
    }

    fn diagram(&self, size: Size, board: &Board) -> String {
        size.diagram(board, false)
    }

    /// Adds the game's own oracle, defaults or form of records to the general ones.
    fn equip(&self, _kit: &mut Kit<Mancala>, _resources: &Resources) {}
}

/// A two-row game other than Kalah, parsed from an id such as `oware:4x3` or `togyzkumalak`.
#[derive(Clone, Copy, Debug)]
pub struct Mancala {
    pub(super) size: Size,
    profile: Profile,
    rules: &'static dyn Rules,
}

impl FromStr for Mancala {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let id = Id::split(text);
        let Some(rules) = FAMILY.into_iter().find(|rules| id.is(rules.profile().name)) else {
            return Err(Error::unknown(
                "game",
                &id.name,
                &FAMILY.map(|rules| rules.profile().name),
            ));
        };
        let profile @ Profile { name, usual, resizable, .. } = rules.profile();
        id.finish(&[])?;
        let size = Size::from_id(&id, usual)?;
        require!(resizable || size == usual, "{name} is played on {usual} alone; write `{name}`");
        Ok(Self { size, profile, rules })
    }
}

impl Mancala {
    pub(crate) fn kit(self, resources: &Resources) -> Kit<Self> {
        let mut kit = Kit::searching(self, resources);
        self.rules.equip(&mut kit, resources);
        kit
    }
}

impl Game for Mancala {
    type State = Board;

    fn id(&self) -> String {
        let Profile { name, resizable, .. } = self.profile;
        if resizable { format!("{name}:{}", self.size) } else { name.to_owned() }
    }

    fn start(&self) -> Board {
        self.size.start()
    }

    #[inline]
    fn mover(&self, board: &Board) -> Seat {
        board.mover
    }

    #[inline]
    fn legal_moves(&self, board: &Board, moves: &mut Vec<Move>) {
        self.rules.legal_moves(self.size, board, moves);
    }

    #[inline]
    fn play(&self, board: &Board, mv: Move) -> Board {
        let mut board = *board;
        self.rules.sow(self.size, &mut board, mv);
        if self.rules.is_over(self.size, &board) {
            self.rules.gather(self.size, &mut board);
        }
        board
    }

    #[inline]
    fn ending(&self, board: &Board) -> Option<Ending> {
        self.rules.is_over(self.size, board).then(|| {
            let mut board = *board;
            self.rules.gather(self.size, &mut board);
            self.size.by_stores(&board)
        })
    }

    fn layout(&self) -> Layout {
        self.rules.layout(self.size)
    }

    #[inline]
    fn encode(&self, board: &Board, cells: &mut [i16]) {
        self.rules.encode(self.size, board, cells);
    }

    fn format_position(&self, board: &Board) -> String {
        self.rules.format(self.size, board)
    }

    fn parse_position(&self, text: &str) -> Result<Board> {
        self.rules.parse(self.size, text)
    }

    fn engine_move(&self, board: &Board, mv: Move) -> String {
        Size::letter(board.mover, mv.index())
    }

    fn diagram(&self, board: &Board) -> String {
        self.rules.diagram(self.size, board)
    }

    fn captures(&self, board: &Board, mv: Move) -> u32 {
        self.rules.sow(self.size, &mut { *board }, mv).into()
    }

    #[inline]
    fn score(&self, board: &Board) -> Option<[u16; 2]> {
        Some(self.size.score(board))
    }

    fn stones_in_play(&self, board: &Board) -> u32 {
        self.size.stones_in_play(board)
    }

    #[inline]
    fn can_recur(&self, earlier: &Board, later: &Board) -> bool {
        self.profile.ends_on_repetition && self.size.score(earlier) == self.size.score(later)
    }

    fn ply_cap(&self) -> usize {
        self.profile.ply_cap
    }

    fn adjudicate(&self, board: &Board) -> Ending {
        self.rules.adjudicate(self.size, board)
    }
}
