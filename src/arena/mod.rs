//! Matches: each opening played twice, with the seats swapped.

mod openings;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::openings::Openings;
use crate::error::{Error, Result};
use crate::game::{Game, History, Move, Outcome, Seat};
use crate::oracle::{DEFAULT_BUDGET, Oracle, Question};
use crate::player::{Agent, Caps, Failure, Player};
use crate::seed::{Purpose, Stream};
use crate::stats::{Decision, Pairs, Sprt};

/// The usual length of an opening.
pub const OPENING_PLIES: usize = 3;
/// Pairs that are played between two looks at a sequential test.
const SEQUENTIAL_BATCH: usize = 32;

/// One game of a match.
#[derive(Clone, Debug, PartialEq)]
pub struct Played {
    /// From the game's start, the opening included.
    pub moves: Vec<Move>,
    /// For the match's player `a`.
    pub outcome: Outcome,
    /// Why the loser forfeited.
    pub forfeit: Option<String>,
    /// Moves on which a budget ended a search early.
    pub cut_short: u32,
}

/// The games of one opening: `a` as first player, then as second.
pub type Pair = [Played; 2];

/// A match's result, counted for `a`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub distinct_games: u64,
    pub forfeits: u64,
    /// The evidence for ratings. It leaves out pairs that deterministic players merely repeated.
    pub pairs: Pairs,
}

pub struct Match<'a, G: Game> {
    pub players: [&'a Player<'a, G>; 2],
    /// Not empty. If there are fewer than the pairs, they are used again.
    pub openings: &'a [History<'a, G>],
    pub seed: u64,
    pub caps: Caps,
}

impl<G: Game> Match<'_, G> {
    /// Plays the pairs with these numbers on the thread pool.
    pub fn play(&self, pairs: Range<usize>) -> Result<Vec<Pair>> {
        let agents = || self.players.map(Player::agent);
        let pair = |agents: &mut [Box<dyn Agent<G> + '_>; 2], number: usize| -> Result<Pair> {
            Ok([
                self.play_game(agents, number, Seat::First)?,
                self.play_game(agents, number, Seat::Second)?,
            ])
        };
        pairs.into_par_iter().map_init(agents, pair).collect()
    }

    /// Plays until `test` decides, `cap` pairs are played, or further pairs could only repeat.
    pub fn play_sequentially(
        &self,
        test: Sprt,
        cap: usize,
        on_pairs: impl Fn(usize),
    ) -> Result<Vec<Pair>> {
        let cap = cap.min(self.informative_pairs());
        let (mut played, mut pairs) = (Vec::new(), Pairs::default());
        while played.len() < cap {
            for pair in self.play(played.len()..cap.min(played.len() + SEQUENTIAL_BATCH))? {
                pairs.record(pair.each_ref().map(|game| game.outcome));
                played.push(pair);
                on_pairs(played.len());
                if test.decide(&pairs) != Decision::Undecided {
                    return Ok(played);
                }
            }
        }
        Ok(played)
    }

    fn informative_pairs(&self) -> usize {
        let repeats = self.players.iter().all(|player| player.is_deterministic());
        if repeats { self.openings.len() } else { usize::MAX }
    }

    fn play_game(
        &self,
        agents: &mut [Box<dyn Agent<G> + '_>; 2],
        number: usize,
        seat_of_a: Seat,
    ) -> Result<Played> {
        let mut history = self.openings[number % self.openings.len()].clone();
        let mut random =
            Stream::new(self.seed, Purpose::Players, &[number as u64, seat_of_a as u64]);
        agents.iter_mut().for_each(|agent| agent.new_game());
        let mut cut_short = 0;
        let (outcome, forfeit) = loop {
            if let Some(ending) = history.ending() {
                break (ending.outcome(seat_of_a), None);
            }
            let is_b = history.mover() != seat_of_a;
            match agents[usize::from(is_b)].choose(&history, &mut random, &self.caps) {
                Ok(choice) => {
                    cut_short += u32::from(choice.cut_short);
                    history.play(choice.mv);
                }
                Err(Failure::Forfeit(reason)) => {
                    break (if is_b { Outcome::Win } else { Outcome::Loss }, Some(reason));
                }
                Err(failure) => return Err(Error::from(failure)),
            }
        };
        Ok(Played { moves: history.played().to_vec(), outcome, forfeit, cut_short })
    }

    pub fn score(&self, played: &[Pair]) -> Score {
        let games = || played.iter().flatten();
        let count = |outcome: Outcome| -> u64 {
            games().filter(|game| game.outcome == outcome).count() as u64
        };
        let mut pairs = Pairs::default();
        for pair in played.iter().take(self.informative_pairs()) {
            pairs.record(pair.each_ref().map(|game| game.outcome));
        }
        Score {
            wins: count(Outcome::Win),
            draws: count(Outcome::Draw),
            losses: count(Outcome::Loss),
            distinct_games: games().map(|game| &game.moves).collect::<FxHashSet<_>>().len() as u64,
            forfeits: games().filter(|game| game.forfeit.is_some()).count() as u64,
            pairs,
        }
    }

    /// If one player is `perfect`: the games that the other began in a won position, and those of
    /// them that it won.
    pub fn conversions(&self, oracle: &dyn Oracle<G>, played: &[Pair]) -> Option<(u64, u64)> {
        // The other player's win, as `a` sees it.
        let win = [Outcome::Loss, Outcome::Win]
            [self.players.iter().rposition(|player| player.is_perfect())?];
        let (mut won_starts, mut converted) = (0, 0);
        for (opening, pair) in self.openings.iter().cycle().zip(played) {
            let mut meter = DEFAULT_BUDGET.start().or_until(self.caps.stop.clone());
            let bounds = oracle.solve(opening, Question::Margin, &mut meter);
            for (seat, game) in Seat::BOTH.into_iter().zip(pair) {
                if seat.sees(opening.mover(), bounds).outcome() == Some(win) {
                    won_starts += 1;
                    converted += u64::from(game.outcome == win);
                }
            }
        }
        Some((won_starts, converted))
    }
}
