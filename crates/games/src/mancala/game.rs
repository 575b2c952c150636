//! The [`Game`] that any two-row [`Rules`] make.

use std::fmt::Debug;
use std::str::FromStr;

use cairn_core::{Ending, Error, Game, Layout, Move, Picture, RecordFormat, Result, Seat, require};

use super::rules::{Profile, Rules};
use super::{awari, congkak, halusa, oware, pallanguzhi, togyzkumalak, wari};
use crate::board::{Board, Size};
use crate::id::Id;
use crate::records::{Ogn, PlayOk};
use crate::{picture, settings};

pub const FAMILY: [&dyn Rules; 8] = [
    &oware::Oware,
    &awari::Awari,
    &wari::Wari,
    &togyzkumalak::Togyzkumalak::MODERN,
    &togyzkumalak::Togyzkumalak::TOGUZ_AD,
    &pallanguzhi::Pallanguzhi,
    &congkak::Congkak,
    &halusa::Halusa,
];

/// A two-row game other than Kalah, parsed from an id such as `oware:4x3` or `togyzkumalak`.
#[derive(Clone, Copy, Debug)]
pub struct Mancala {
    #[doc(hidden)]
    pub size: Size,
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
    /// The board before a move, and after each step of its sowing.
    pub(crate) fn trace(&self, board: &Board, mv: Move) -> Vec<Board> {
        let mut boards = vec![*board];
        self.rules.trace(self.size, &mut boards, mv);
        boards
    }

    /// The board after a move, with any stones that the end of the game would gather still in
    /// place.
    pub(crate) fn before_gathering(&self, board: &Board, mv: Move) -> Board {
        let mut board = *board;
        self.rules.sow(self.size, &mut board, mv);
        board
    }

    /// The id without its size.
    #[doc(hidden)]
    pub fn name(&self) -> &'static str {
        self.profile.name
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

    fn ending_cause(&self, board: &Board, mv: Move) -> Option<String> {
        let board = self.before_gathering(board, mv);
        let [mover, other] = [board.mover, board.mover.other()];
        let name = |seat: Seat| ["South", "North"][seat.index()];
        let [south, north] = self.size.score(&board);
        Some(if self.size.is_bare(&board, mover) {
            format!("{} has no stones to sow", name(mover))
        } else if self.size.is_bare(&board, other) && !self.size.can_feed(&board) {
            format!("{} cannot feed {}", name(mover), name(other))
        } else {
            format!(
                "{} has a majority, with {} stones",
                name(Seat::BOTH[usize::from(north > south)]),
                south.max(north)
            )
        })
    }

    fn picture(&self, board: &Board, moves: &[Move]) -> Picture {
        picture::two_rows(self.size, self.name() == "congkak", board, moves)
    }

    fn animation(&self, board: &Board, mv: Move) -> Vec<Picture> {
        picture::frames(&self.trace(board, mv)).map(|board| self.picture(board, &[])).collect()
    }

    fn record_format(&self) -> Option<Box<dyn RecordFormat<Self>>> {
        Some(match self.name() {
            "oware" => Box::new(Ogn { variant: "Oware Abapa" }),
            "awari" => Box::new(Ogn { variant: "Awari" }),
            "wari" => Box::new(Ogn { variant: "Wari" }),
            "togyzkumalak" | "toguz-ad" => Box::new(PlayOk),
            _ => return None,
        })
    }

    fn settings(&self) -> Vec<&'static str> {
        use settings::{CONGKAK, LONG_GAMES, OWARE, PALLANGUZHI, SOWING, TOGYZKUMALAK};

        match self.name() {
            "congkak" => vec![CONGKAK],
            "togyzkumalak" | "toguz-ad" => vec![SOWING, LONG_GAMES, TOGYZKUMALAK],
            "oware" | "awari" | "wari" => vec![SOWING, LONG_GAMES, OWARE],
            // Like Congkak, it sows in relays.
            "pallanguzhi" => vec![PALLANGUZHI],
            _ => vec![SOWING],
        }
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
