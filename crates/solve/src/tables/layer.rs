//! One part of the tables as a graph: quiet moves stay in it, and the others lead to smaller parts.

use std::sync::atomic::AtomicI8;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Game, GameExt, Move};
use cairn_games::Board;
use rustc_hash::FxHashMap;

use super::family::{Family, Origin};
use super::guarantees::Guarantees;
use super::part::{Key, Part};
use super::retrograde::{Graph, Successor};
use crate::oracle::Bounds;

/// The mover's margin still to be won, in each position of a part.
pub struct Table {
    pub part: Part,
    pub values: Values,
}

pub enum Values {
    /// Atomic, so that a sweep reads them just as it reads the table that it is filling.
    Exact(Vec<AtomicI8>),
    Bounded(Guarantees),
}

/// By their upright keys. With a table come all those that play can lead to.
pub type Tables = FxHashMap<Key, Table>;

pub struct Layer<'a> {
    pub family: &'a Family,
    pub part: &'a Part,
    pub smaller: &'a Tables,
}

impl Layer<'_> {
    fn repetition_gain(&self, board: &Board) -> i32 {
        let game = &self.part.game;
        game.adjudicate(board).margin(board.mover) - game.lead(board)
    }

    /// Where sowing a pit leads, if that is legal.
    #[inline]
    pub fn successor(&self, board: &Board, mv: Move) -> Option<Successor> {
        let game = &self.part.game;
        let next = game.play(board, mv);
        if let Some(ending) = game.ending(&next) {
            // The only moves that these games forbid are some that would end them.
            let gain = ending.margin(board.mover) - game.lead(board);
            return game.moves(board).contains(&mv).then(|| Successor::Exit(Bounds::exactly(gain)));
        }
        let key = self.part.key_after(&next);
        if key == self.part.key {
            let position = self.part.position(&next, key);
            return Some(Successor::Within { position, again: false });
        }
        let Table { part, values } = &self.smaller[&key.upright()];
        let position = part.position(&next, key);
        let reply = match values {
            Values::Exact(margins) => Bounds::exactly(margins[position].load(Relaxed).into()),
            Values::Bounded(sure) => sure.fresh(position, || self.repetition_gain(&next)),
        };
        Some(Successor::Exit(-reply.plus(game.lead(&next) + game.lead(board))))
    }
}

impl Graph for Layer<'_> {
    fn positions(&self) -> usize {
        self.part.positions
    }

    fn widest(&self) -> i32 {
        self.part.key.stones.into()
    }

    #[inline]
    fn successors(&self, position: usize, mut found: impl FnMut(Successor)) {
        let (game, board) = (&self.part.game, self.part.board(position));
        if let Some(ending) = game.ending(&board) {
            let gain = ending.margin(board.mover) - game.lead(&board);
            return found(Successor::Exit(Bounds::exactly(gain)));
        }
        for mv in game.size.occupied(&board) {
            if let Some(successor) = self.successor(&board, mv) {
                found(successor);
            }
        }
    }

    /// Takes each sowing back, a stone at a time. No board with a tuzdyk needs this.
    #[inline]
    fn predecessors(&self, position: usize, mut found: impl FnMut(usize, bool)) {
        let Family { origin: rule, captures_own_row, .. } = *self.family;
        let (game, board) = (&self.part.game, self.part.board(position));
        let (size, sower) = (game.size, board.mover.other());
        if game.ending(&board).is_some() {
            return;
        }
        for (pit, origin) in size.pits_of(sower).enumerate() {
            if rule == Origin::Skipped && board.holes[origin] > 0 {
                continue;
            }
            let skips = |hole| size.is_store(hole) || (hole == origin && rule == Origin::Skipped);
            let (mut earlier, mut last) = (Board { mover: sower, ..board }, origin);
            for sown in 1.. {
                last = size.next(last, skips);
                let Some(rest) = earlier.holes[last].checked_sub(1) else { break };
                earlier.holes[last] = rest;
                let left = earlier.holes[origin];
                let fits = match rule {
                    Origin::KeepsOne => left == 1 || (left == 0 && sown == 1),
                    Origin::Skipped | Origin::Sown => left == 0,
                };
                if !fits {
                    continue;
                }
                earlier.holes[origin] += sown;
                let may_capture =
                    board.holes[last] > 1 && (size.owner(last) == sower) == captures_own_row;
                if !may_capture || game.captures(&earlier, Move::new(pit)) == 0 {
                    found(self.part.position(&earlier, self.part.key), false);
                }
                earlier.holes[origin] = left;
            }
        }
    }

    fn if_repeated(&self, position: usize) -> i32 {
        self.repetition_gain(&self.part.board(position))
    }
}
