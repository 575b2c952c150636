//! Every opening of some length.

use cairn_core::{Game, Position, Result, Seat, require, thousands};
use rustc_hash::FxHashSet;

use crate::goal::Goal;
use crate::key::Key;

const MAX_OPENINGS: usize = 100_000;

/// The distinct, unfinished positions after `plies` plies, in the order of their moves.
pub fn every_opening<G: Game>(game: &G, plies: usize) -> Result<Vec<Position<G>>> {
    let any_goal = Goal { seat: Seat::First, margin: 0 };
    let mut openings = vec![Position::start(game)];
    for _ in 0..plies {
        let (mut longer, mut seen) = (Vec::new(), FxHashSet::default());
        for mut position in openings {
            for mv in position.legal_moves() {
                position.push(mv);
                if position.ending().is_none() && seen.insert(Key::of_position(&position, any_goal))
                {
                    longer.push(position.clone());
                }
                position.pop();
            }
            require!(
                longer.len() <= MAX_OPENINGS,
                "openings of {plies} plies are over the limit of {}",
                thousands(MAX_OPENINGS as u64)
            );
        }
        require!(!longer.is_empty(), "every game of {} is over by ply {plies}", game.id());
        openings = longer;
    }
    Ok(openings)
}
