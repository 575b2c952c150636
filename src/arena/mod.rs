//! Matches: each opening played twice, with the seats swapped.

mod openings;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::openings::Openings;
use crate::error::{Error, Result};
use crate::game::{Game, History, Move, Outcome, Seat};
use crate::oracle::{Oracle, OracleExt, Question};
use crate::player::{Agent, Caps, Failure, Player};
use crate::seed::{Purpose, Stream};
use crate::stats::{Decision, Pairs, Sprt};

/// The usual length of an opening.
pub const OPENING_PLIES: usize = 3;

/// One game of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The evidence for ratings. It leaves out pairs that were merely repeated.
    pub pairs: Pairs,
}

/// The pairs that say something new.
struct Evidence {
    pairs: Pairs,
    seen: FxHashSet<[Vec<Move>; 2]>,
    counts_repeats: bool,
}

impl Evidence {
    fn add(&mut self, pair: &Pair) {
        if self.counts_repeats || self.seen.insert(pair.each_ref().map(|game| game.moves.clone())) {
            self.pairs.record(pair.each_ref().map(|game| game.outcome));
        }
    }
}

pub struct Match<'a, G: Game> {
    pub players: [&'a Player<'a, G>; 2],
    /// Not empty. If there are fewer than the pairs, they are used again.
    pub openings: &'a [History<'a, G>],
    pub seed: u64,
    pub caps: Caps,
    /// Hears of each pair as it ends, with its number.
    pub on_pair: &'a (dyn Fn(usize, &Pair) + Sync),
}

impl<G: Game> Match<'_, G> {
    /// Plays the pairs with these numbers on the thread pool.
    pub fn play(&self, pairs: Range<usize>) -> Result<Vec<Pair>> {
        let agents = || self.players.map(Player::agent);
        let pair = |agents: &mut [Box<dyn Agent<G> + '_>; 2], number: usize| -> Result<Pair> {
            let pair = [
                self.play_game(agents, number, Seat::First)?,
                self.play_game(agents, number, Seat::Second)?,
            ];
            (self.on_pair)(number, &pair);
            Ok(pair)
        };
        pairs.into_par_iter().map_init(agents, pair).collect()
    }

    /// Plays until `test` decides, `cap` pairs are played, or further pairs could only repeat.
    ///
    /// `play` is asked for `batch` pairs at a time, which changes nothing in the result.
    pub fn play_sequentially(
        &self,
        test: Sprt,
        cap: usize,
        batch: usize,
        play: impl Fn(Range<usize>) -> Result<Vec<Pair>>,
    ) -> Result<Vec<Pair>> {
        let only_repeats = self.players.iter().all(|player| player.is_deterministic());
        let cap = if only_repeats { cap.min(self.openings.len()) } else { cap };
        let (mut played, mut evidence) = (Vec::new(), self.evidence());
        while played.len() < cap {
            for pair in play(played.len()..cap.min(played.len() + batch))? {
                evidence.add(&pair);
                played.push(pair);
                if test.decide(&evidence.pairs) != Decision::Undecided {
                    return Ok(played);
                }
            }
        }
        Ok(played)
    }

    fn evidence(&self) -> Evidence {
        let counts_repeats = self.players.iter().any(|player| player.is_random());
        Evidence { pairs: Pairs::default(), seen: FxHashSet::default(), counts_repeats }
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
            if self.caps.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(Error::failure("the match was stopped"));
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
        let mut evidence = self.evidence();
        played.iter().for_each(|pair| evidence.add(pair));
        Score {
            wins: count(Outcome::Win),
            draws: count(Outcome::Draw),
            losses: count(Outcome::Loss),
            distinct_games: games().map(|game| &game.moves).collect::<FxHashSet<_>>().len() as u64,
            forfeits: games().filter(|game| game.forfeit.is_some()).count() as u64,
            pairs: evidence.pairs,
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
            let mut meter = oracle.usual_budget().start().or_until(self.caps.stop.clone());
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
