//! Seeded, distinct openings. Deterministic players get all their variety from these.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::error::{Result, require};
use crate::game::{Game, GameExt, History};
use crate::oracle::{OnProgress, Oracle, OracleExt, Question};
use crate::seed::{Purpose, Stream};

/// Draws in a row that find nothing new before openings get a ply longer.
const PATIENCE: usize = 40;
/// Plies that openings may grow by.
const MAX_EXTRA_PLIES: usize = 40;
/// An opening is balanced if perfect play ends within this many stones of level.
const BALANCED_MARGIN: i32 = 2;
/// An opening gets the oracle's usual nodes divided by this.
const BALANCE_SHARE: u64 = 10;

/// Random lines from the start that reach distinct, unfinished positions.
pub struct Openings<'g, G: Game> {
    game: &'g G,
    random: Stream,
    seen: FxHashSet<G::State>,
    /// The lengths still to try: the one asked for, then longer ones, then shorter.
    lengths: Vec<usize>,
}

impl<'g, G: Game> Openings<'g, G> {
    /// Yields at least one opening, even if it is the start itself.
    pub fn new(game: &'g G, plies: usize, seed: u64) -> Self {
        // Asking for no opening means the start position and nothing else.
        let extra = if plies == 0 { 0 } else { MAX_EXTRA_PLIES };
        let lengths = (0..plies).chain((plies..=plies + extra).rev()).collect();
        Self {
            game,
            random: Stream::new(seed, Purpose::Openings, &[]),
            seen: FxHashSet::default(),
            lengths,
        }
    }

    /// Up to `count` openings, of one length if they can be: a game from a short opening may pass
    /// through a longer one, and then the two are the same game.
    pub fn draw(self, count: usize) -> Vec<History<'g, G>> {
        let of_one_length = |&plies: &usize| -> Option<Vec<History<'g, G>>> {
            let openings = Self {
                lengths: vec![plies],
                random: self.random.clone(),
                seen: FxHashSet::default(),
                ..self
            };
            Some(openings.take(count).collect::<Vec<_>>()).filter(|found| found.len() == count)
        };
        let found = self.lengths.iter().rev().find_map(of_one_length);
        found.unwrap_or_else(|| self.take(count).collect())
    }

    /// Up to `count` openings that perfect play would end nearly level.
    pub fn balanced(
        mut self,
        oracle: &dyn Oracle<G>,
        count: usize,
        on_progress: OnProgress,
    ) -> Result<Vec<History<'g, G>>> {
        const TASK: &str = "finding balanced openings";
        let id = self.game.id();
        require!(
            self.game.keeps_score(),
            "no opening of {id} is balanced: each is won for one side"
        );
        let is_balanced = |opening: &History<'g, G>| -> Option<bool> {
            let mut meter = Budget::nodes(oracle.usual_budget().nodes / BALANCE_SHARE).start();
            let mut reaches = |margin: i32| -> Option<bool> {
                let question = Question::AtLeast(margin);
                let bounds = oracle.solve(opening, question, &mut meter);
                question.is_settled_by(bounds).then_some(bounds.lower >= margin)
            };
            Some(reaches(-BALANCED_MARGIN)? && !reaches(BALANCED_MARGIN + 1)?)
        };
        let mut kept = Vec::new();
        while kept.len() < count {
            let batch: Vec<History<'g, G>> = self.by_ref().take(4).collect();
            if batch.is_empty() {
                break;
            }
            on_progress(TASK, kept.len() as u64, count as u64);
            let verdicts: Vec<Option<bool>> = batch.par_iter().map(is_balanced).collect();
            require!(
                !kept.is_empty() || verdicts.iter().any(Option::is_some),
                "the oracle cannot tell which openings of {id} are balanced; raise --opening-plies"
            );
            let judged = batch.into_iter().zip(verdicts);
            kept.extend(
                judged.filter(|(_, balanced)| *balanced == Some(true)).map(|(opening, _)| opening),
            );
        }
        on_progress(TASK, 1, 1);
        require!(!kept.is_empty(), "no opening of {id} is balanced");
        kept.truncate(count);
        Ok(kept)
    }
}

impl<'g, G: Game> Iterator for Openings<'g, G> {
    type Item = History<'g, G>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(&plies) = self.lengths.last() {
            for _ in 0..PATIENCE {
                let mut history = History::from_start(self.game);
                while history.plies() < plies && history.ending().is_none() {
                    history.play(self.random.pick(&history.legal_moves()));
                }
                if history.ending().is_none() && self.seen.insert(*history.state()) {
                    return Some(history);
                }
            }
            self.lengths.pop();
        }
        None
    }
}
