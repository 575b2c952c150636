//! The positions that one table holds: all those that share their stones in play and their tuzdyks.

use arrayvec::ArrayVec;
use cairn_core::Seat;
use cairn_games::{Board, MAX_PITS, Mancala};

use super::family::Family;
use super::ranking::{Ranking, fillings};

/// Names a part, as South sees it. The part also holds the same boards turned round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub stones: u8,
    pub tuzdyks: [u8; 2],
    /// Without a lead the game is played out, past any majority. That has the same winner, so one
    /// table gives the result for all stores. The final margin needs a table for each lead.
    pub lead: Option<i16>,
}

impl Key {
    fn turned(self) -> Self {
        let [south, north] = self.tuzdyks;
        Self { tuzdyks: [north, south], lead: self.lead.map(|lead| -lead), ..self }
    }

    /// The one of its two views that a part is stored by.
    #[inline]
    pub fn upright(self) -> Self {
        self.max(self.turned())
    }

    /// A tuzdyk swallows a stone of every sowing that passes it, so no position comes back.
    pub fn is_acyclic(self) -> bool {
        self.tuzdyks != [0; 2]
    }

    pub fn boards(self, family: &Family) -> u64 {
        let tuzdyks = self.tuzdyks.iter().filter(|&&pit| pit > 0).count();
        fillings(2 * family.game.size.pits - tuzdyks, self.stones.into())
    }

    /// If both views are the same, a board is stored only as its mover sees it.
    pub fn positions(self, family: &Family) -> u64 {
        self.boards(family).saturating_mul(if self == self.turned() { 1 } else { 2 })
    }

    /// The parts that follow from banking one stone, or from making a tuzdyk.
    pub fn next(self, family: &Family) -> Vec<Self> {
        let mut next = Vec::new();
        for (seat, sign) in [(0, 1), (1, -1)] {
            let mut bank = |banked: u8, tuzdyks: [u8; 2]| {
                let lead = self.lead.map(|lead| lead + sign * i16::from(banked));
                if let Some(stones) = self.stones.checked_sub(banked)
                    && lead.is_none_or(|lead| lead.abs() <= stones.into())
                {
                    next.push(Self { stones, tuzdyks, lead }.upright());
                }
            };
            bank(1, self.tuzdyks);
            if family.has_tuzdyks && self.tuzdyks[seat] == 0 {
                let pits = 1..family.game.size.pits as u8;
                for pit in pits.filter(|&pit| pit != self.tuzdyks[1 - seat]) {
                    let mut tuzdyks = self.tuzdyks;
                    tuzdyks[seat] = pit;
                    bank(3, tuzdyks);
                }
            }
        }
        next
    }
}

/// The numbering of a part's positions.
pub struct Part {
    pub key: Key,
    /// The rules by which its boards are played.
    pub game: Mancala,
    pub ranking: Ranking,
    /// The holes in the order of the ranking, for a board that is upright and one that is turned.
    /// They are in sowing order, and begin after a tuzdyk if there is one.
    pub holes: [ArrayVec<u8, { 2 * MAX_PITS }>; 2],
    /// The stores and tuzdyks of all its boards.
    blank: Board,
    is_symmetric: bool,
    pub positions: usize,
}

impl Part {
    pub fn new(family: &Family, key: Key) -> Self {
        let (mut game, size) = (family.game, family.game.size);
        let mut blank = Board { tuzdyks: key.tuzdyks, ..Board::EMPTY };
        if let Some(lead) = key.lead {
            let banked = size.stones() as i16 - i16::from(key.stones);
            blank.holes[size.store(Seat::First)] = ((banked + lead) / 2) as u8;
            blank.holes[size.store(Seat::Second)] = ((banked - lead) / 2) as u8;
        } else {
            // Among so many stones no store has a majority.
            game.size.seeds = u8::MAX.into();
        }

        let tuzdyks = Seat::BOTH.map(|seat| size.tuzdyk(&blank, seat));
        let ring = size.store(Seat::Second) + 1;
        let first = tuzdyks[0].or(tuzdyks[1]).unwrap_or(0);
        let mut holes = [ArrayVec::new(), ArrayVec::new()];
        for hole in (first..first + ring).map(|hole| hole % ring) {
            if !size.is_store(hole) && !tuzdyks.contains(&Some(hole)) {
                holes[0].push(hole as u8);
                holes[1].push(((hole + ring / 2) % ring) as u8);
            }
        }
        Self {
            key,
            game,
            ranking: Ranking::new(holes[0].len()),
            holes,
            blank,
            is_symmetric: key == key.turned(),
            positions: key.positions(family) as usize,
        }
    }

    /// The number of a board whose own key, before it is set upright, is `key`.
    #[inline]
    pub fn position(&self, board: &Board, key: Key) -> usize {
        let mover = board.mover.index();
        let turned = if self.is_symmetric { mover } else { usize::from(key != self.key) };
        let pits = self.holes[turned].iter().map(|&hole| board.holes[usize::from(hole)]);
        let rank = self.ranking.rank(pits);
        if self.is_symmetric { rank } else { 2 * rank + (mover ^ turned) }
    }

    /// The upright board with this number.
    #[inline]
    pub fn board(&self, position: usize) -> Board {
        let (rank, mover) =
            if self.is_symmetric { (position, 0) } else { (position / 2, position % 2) };
        let mut board = Board { mover: Seat::BOTH[mover], ..self.blank };
        self.ranking.unrank(self.key.stones, rank, |pit, stones| {
            board.holes[usize::from(self.holes[0][pit])] = stones;
        });
        board
    }

    /// The key of a board that a move from one of this part's boards has led to.
    #[inline]
    pub fn key_after(&self, board: &Board) -> Key {
        let [south, north] = self.game.size.score(board);
        let before: u16 = self.game.size.score(&self.blank).iter().sum();
        Key {
            stones: self.key.stones - (south + north - before) as u8,
            tuzdyks: board.tuzdyks,
            lead: self.key.lead.map(|_| south as i16 - north as i16),
        }
    }
}
