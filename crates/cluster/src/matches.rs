//! A match as jobs: a few pairs each, with their openings.

use std::ops::Range;

use cairn_core::{Error, ErrorKind, Game, Limits, Move, Position, Result, Seat, Stop, require};
use cairn_eval::{Match, MatchExecutor, Pair, Player, PlayerConfig};
use cairn_solve::Solver;

use crate::dispatcher::{Cluster, Order};
use crate::messages::{BatchSpec, Job, Perform, Work, decode, encode};

/// A match is cut into about this many jobs, within the limits on a job's pairs.
const JOBS: usize = 128;
const FEWEST_PAIRS: usize = 2;
const MOST_PAIRS: usize = 64;
/// The most that a move, and the rest of a game, take in a report.
const MOVE_BYTES: usize = 3;
const GAME_BYTES: usize = 32;

impl<G: Game> MatchExecutor<G> for Cluster {
    fn play(&self, contest: &Match<'_, G>, pairs: Range<usize>) -> Result<Vec<Pair>> {
        let accept = |job: &Job, bytes: &[u8]| -> Result<Vec<Pair>> {
            let played = accept(contest.openings[0].game(), job, bytes)?;
            for (number, pair) in job.games.clone().zip(&played) {
                (contest.on_pair)(number, pair);
            }
            Ok(played)
        };
        let order = order(contest, pairs, &accept)
            .ok_or_else(|| Error::input("workers cannot play for an outside engine"))?;
        let played = self.gather(&order, &contest.limits.stops())?;
        Ok(played.ok_or_else(|| Error::new(ErrorKind::Stopped, "the match was stopped"))?.concat())
    }
}

pub fn order<'a, G: Game, T>(
    contest: &Match<'_, G>,
    pairs: Range<usize>,
    accept: &'a dyn Fn(&Job, &[u8]) -> Result<T>,
) -> Option<Order<'a, T>> {
    let [a, b] = contest.players.map(Player::config);
    let game = contest.openings[0].game();
    let work = Work::Match { players: [a?, b?], seed: contest.seed };
    let size = (pairs.len() / JOBS).clamp(FEWEST_PAIRS, MOST_PAIRS);
    let job = |(number, first): (usize, usize)| -> Job {
        let games = first..pairs.end.min(first + size);
        let opening = |n: usize| contest.openings[n % contest.openings.len()].played().to_vec();
        Job { number, openings: games.clone().map(opening).collect(), games }
    };
    // A report also repeats its job's openings.
    let game_bytes = game.ply_cap().saturating_mul(MOVE_BYTES).saturating_add(GAME_BYTES);
    Some(Order {
        spec: BatchSpec { game: game.id(), work },
        jobs: pairs.clone().step_by(size).enumerate().map(job).collect(),
        result_bytes: game_bytes.saturating_mul(3 * size),
        accept,
    })
}

/// Takes only games that the rules bear out.
pub fn accept<G: Game>(game: &G, job: &Job, bytes: &[u8]) -> Result<Vec<Pair>> {
    let pairs: Vec<Pair> = decode(bytes)?;
    require!(pairs.len() == job.games.len(), "it has the wrong number of games");
    for (pair, opening) in pairs.iter().zip(&job.openings) {
        for (played, seat) in pair.iter().zip(Seat::BOTH) {
            let outcome =
                position_after(game, &played.moves)?.ending().map(|end| end.outcome(seat));
            require!(
                played.moves.starts_with(opening)
                    && outcome == Some(played.outcome)
                    && played.forfeit.is_none()
                    && played.time_used == [Default::default(); 2]
                    && played.cut_short as usize <= played.moves.len(),
                "one of its games did not go as it says"
            );
        }
    }
    Ok(pairs)
}

fn position_after<G: Game>(game: &G, moves: &[Move]) -> Result<Position<G>> {
    let mut position = Position::start(game);
    for mv in moves {
        let is_legal = position.ending().is_none() && position.legal_moves().contains(mv);
        require!(is_legal, "it has an illegal move");
        position.push(*mv);
    }
    Ok(position)
}

pub fn prepare<G: Game>(
    solver: &Solver<G>,
    players: [PlayerConfig; 2],
    seed: u64,
) -> Result<Perform> {
    let [a, b] = players.map(|config| config.player(solver));
    let players = [a?, b?];
    let game = solver.game().clone();
    Ok(Box::new(move |job: &Job, abandon: &Stop| {
        let count = job.games.len();
        require!(count > 0 && count == job.openings.len(), "the job lacks its openings");
        let mut openings: Vec<Position<G>> =
            job.openings.iter().map(|moves| position_after(&game, moves)).collect::<Result<_>>()?;
        // A match finds a pair's opening by its number, modulo their count.
        openings.rotate_right(job.games.start % count);
        let limits = Limits::NONE.until(abandon);
        let contest = Match {
            players: players.each_ref(),
            openings: &openings,
            seed,
            limits,
            on_pair: &|_, _| {},
        };
        contest.play(job.games.clone()).map(|pairs| encode(&pairs))
    }))
}
