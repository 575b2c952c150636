//! A match as jobs: a few pairs each, with their openings.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::dispatcher::{Cluster, Order, Patience};
use super::messages::{Brief, Job, Work};
use super::task::{Perform, decode, encode};
use crate::arena::{Match, Pair};
use crate::error::{Error, Result, require};
use crate::game::{Game, History, Move, Seat};
use crate::games::Kit;
use crate::player::{Caps, Player, Recipe};

/// A match is cut into about this many jobs, within the limits on a job's pairs.
const JOBS: usize = 128;
const FEWEST_PAIRS: usize = 2;
const MOST_PAIRS: usize = 64;
/// The most that a move, and the rest of a game, take in a report.
const MOVE_BYTES: usize = 3;
const GAME_BYTES: usize = 32;

impl Cluster {
    /// What [`Match::play`] gives, but played by the workers. Both players need a recipe.
    pub fn play_match<G: Game>(
        &self,
        contest: &Match<'_, G>,
        pairs: Range<usize>,
    ) -> Result<Vec<Pair>> {
        let accept = |job: &Job, bytes: &[u8]| -> Result<Vec<Pair>> {
            let played = accept(contest.openings[0].game(), job, bytes)?;
            job.games.clone().zip(&played).for_each(|(n, pair)| (contest.on_pair)(n, pair));
            Ok(played)
        };
        let order = order(contest, pairs, &accept)
            .ok_or_else(|| Error::input("workers cannot play for an outside engine"))?;
        let stop = contest.caps.stop.clone().unwrap_or_default();
        let played = self.gather(&order, Patience { stop: &stop, deadline: None })?;
        Ok(played.ok_or_else(|| Error::failure("the match was stopped"))?.concat())
    }
}

pub(super) fn order<'a, G: Game, T>(
    contest: &Match<'_, G>,
    pairs: Range<usize>,
    accept: &'a dyn Fn(&Job, &[u8]) -> Result<T>,
) -> Option<Order<'a, T>> {
    let ([a, b], game) = (contest.players.map(Player::recipe), contest.openings[0].game());
    let work = Work::Match { players: [a?.clone(), b?.clone()], seed: contest.seed };
    let size = (pairs.len() / JOBS).clamp(FEWEST_PAIRS, MOST_PAIRS);
    let job = |(number, first): (usize, usize)| -> Job {
        let games = first..pairs.end.min(first + size);
        let opening = |n: usize| contest.openings[n % contest.openings.len()].played().to_vec();
        Job { number, openings: games.clone().map(opening).collect(), games }
    };
    // A report also repeats its job's openings.
    let game_bytes = game.ply_cap().saturating_mul(MOVE_BYTES).saturating_add(GAME_BYTES);
    Some(Order {
        brief: Brief { game: game.id(), work },
        jobs: pairs.clone().step_by(size).enumerate().map(job).collect(),
        result_bytes: game_bytes.saturating_mul(3 * size),
        accept,
    })
}

/// Takes only games that the rules bear out.
pub(super) fn accept<G: Game>(game: &G, job: &Job, bytes: &[u8]) -> Result<Vec<Pair>> {
    let pairs: Vec<Pair> = decode(bytes)?;
    require!(pairs.len() == job.games.len(), "it has the wrong number of games");
    for (pair, opening) in pairs.iter().zip(&job.openings) {
        for (played, seat) in pair.iter().zip(Seat::BOTH) {
            let outcome = replay(game, &played.moves)?.ending().map(|end| end.outcome(seat));
            require!(
                played.moves.starts_with(opening)
                    && outcome == Some(played.outcome)
                    && played.forfeit.is_none()
                    && played.cut_short as usize <= played.moves.len(),
                "one of its games did not go as it says"
            );
        }
    }
    Ok(pairs)
}

fn replay<'g, G: Game>(game: &'g G, moves: &[Move]) -> Result<History<'g, G>> {
    let mut history = History::from_start(game);
    for mv in moves {
        let is_legal = history.ending().is_none() && history.legal_moves().contains(mv);
        require!(is_legal, "it has an illegal move");
        history.play(*mv);
    }
    Ok(history)
}

pub(super) fn prepare<G: Game>(kit: Kit<G>, recipes: [Recipe; 2], seed: u64) -> Perform {
    let recipes = recipes.map(Arc::new);
    Box::new(move |job: &Job, abandon: &Arc<AtomicBool>| {
        let count = job.games.len();
        require!(count > 0 && count == job.openings.len(), "the job lacks its openings");
        let [a, b] = recipes.each_ref().map(|recipe| Player::from_recipe(&kit, Arc::clone(recipe)));
        let mut openings: Vec<History<'_, G>> =
            job.openings.iter().map(|moves| replay(&kit.game, moves)).collect::<Result<_>>()?;
        // A match finds a pair's opening by its number, modulo their count.
        openings.rotate_right(job.games.start % count);
        let caps = Caps { stop: Some(Arc::clone(abandon)), ..Caps::default() };
        let contest =
            Match { players: [&a?, &b?], openings: &openings, seed, caps, on_pair: &|_, _| {} };
        contest.play(job.games.clone()).map(|pairs| encode(&pairs))
    })
}
