//! Matches: each opening played twice, with the seats swapped.

use std::ops::Range;

use cairn_core::{
    ErrorKind, Game, Limits, Move, Outcome, Position, Purpose, Result, Seat, Stream, require,
};
use cairn_search::{Agent, Choice, MAX_BATCH};
use cairn_solve::{Oracle, OracleExt, Question};
use cairn_stats::{Decision, Pairs, Sprt};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::time_used::TimeUsed;
use crate::player::Player;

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
    /// For `a` and for `b`, if they are outside engines.
    #[serde(default)]
    pub time_used: [TimeUsed; 2],
}

/// The games of one opening: `a` as first player, then as second.
pub type Pair = [Played; 2];

/// The result of a match, counted for `a`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchResult {
    /// One player's name.
    pub a: String,
    /// The other's.
    pub b: String,
    /// Games that `a` won.
    pub wins: u64,
    /// Games that were drawn.
    pub draws: u64,
    /// Games that `b` won.
    pub losses: u64,
    /// Games that differ in their moves.
    pub distinct_games: u64,
    /// Games that an outside engine lost by misbehaving.
    pub forfeits: u64,
    /// The evidence for ratings. It leaves out each pair that repeats a game.
    pub pairs: Pairs,
    /// Against `perfect`: the games that the other player began in a won position.
    pub won_starts: Option<u64>,
    /// Those of them that it won.
    pub converted: Option<u64>,
}

impl MatchResult {
    /// `a`'s share of the points.
    pub fn score(&self) -> f64 {
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(|count| count as f64);
        (wins + draws / 2.0) / (wins + draws + losses).max(1.0)
    }
}

/// Plays pairs of a match somewhere else. They are what [`Match::play`] would give.
pub trait MatchExecutor<G: Game>: Send + Sync {
    fn play(&self, contest: &Match<'_, G>, pairs: Range<usize>) -> Result<Vec<Pair>>;
}

/// The pairs that say something new.
struct Evidence {
    pairs: Pairs,
    /// The games that have been counted, with `a` as first player and as second.
    seen: [FxHashSet<Vec<Move>>; 2],
    /// A player that picks uniformly repeats a game only by chance, which is a fresh sample.
    counts_repeats: bool,
}

impl Evidence {
    fn add(&mut self, [first, second]: &Pair) {
        if !self.counts_repeats {
            if self.seen[0].contains(&first.moves) || self.seen[1].contains(&second.moves) {
                return;
            }
            self.seen[0].insert(first.moves.clone());
            self.seen[1].insert(second.moves.clone());
        }
        self.pairs.record([first.outcome, second.outcome]);
    }
}

/// A game that is being played.
struct Ongoing<G: Game> {
    position: Position<G>,
    seat_of_a: Seat,
    random: Stream,
    cut_short: u32,
    time_used: [TimeUsed; 2],
}

impl<G: Game> Ongoing<G> {
    /// 0 if `a` is to move, and 1 if `b` is.
    fn mover(&self) -> usize {
        usize::from(self.position.mover() != self.seat_of_a)
    }

    /// The [`mover`](Self::mover), until the game is over.
    fn turn(&self) -> Option<usize> {
        self.position.ending().is_none().then(|| self.mover())
    }

    fn play(&mut self, choice: &Choice) {
        self.cut_short += u32::from(choice.cut_short);
        if let Some(time) = choice.engine_time {
            self.time_used[self.mover()] += TimeUsed::of_move(time);
        }
        self.position.push(choice.mv);
    }

    /// If the game is not over, its mover loses.
    fn end(self) -> Played {
        let outcome = match self.position.ending() {
            Some(ending) => ending.outcome(self.seat_of_a),
            None => [Outcome::Loss, Outcome::Win][self.mover()],
        };
        let Self { position, cut_short, time_used, .. } = self;
        Played { moves: position.played().to_vec(), outcome, forfeit: None, cut_short, time_used }
    }
}

pub struct Match<'a, G: Game> {
    pub players: [&'a Player<G>; 2],
    /// Not empty. If there are fewer than the pairs, they are used again.
    pub openings: &'a [Position<G>],
    pub seed: u64,
    pub limits: Limits,
    /// Hears of each pair as it ends, with its number.
    pub on_pair: &'a (dyn Fn(usize, &Pair) + Sync),
}

impl<G: Game> Match<'_, G> {
    /// Plays the pairs with these numbers on the thread pool.
    pub fn play(&self, pairs: Range<usize>) -> Result<Vec<Pair>> {
        if self.is_batched() {
            let (mut played, size) = (Vec::new(), MAX_BATCH / 2);
            for first in pairs.clone().step_by(size) {
                played.extend(self.play_together(first..pairs.end.min(first + size))?);
            }
            return Ok(played);
        }
        let agents = || self.players.map(Player::agent);
        let pair =
            |agents: &mut [Box<dyn Agent<G> + '_>; 2], number: usize| -> Result<(usize, Pair)> {
                let pair = [
                    self.play_game(agents, number, Seat::First)?,
                    self.play_game(agents, number, Seat::Second)?,
                ];
                (self.on_pair)(number, &pair);
                Ok((number, pair))
            };
        // In order, so that a stop leaves the first pairs played.
        let mut played: Vec<(usize, Pair)> =
            pairs.par_bridge().map_init(agents, pair).collect::<Result<_>>()?;
        played.sort_by_key(|(number, _)| *number);
        Ok(played.into_iter().map(|(_, pair)| pair).collect())
    }

    /// Whether its games advance together, for a player that wants batches. An engine or a player
    /// with a clock learns from one move for the next, and so needs one game at a time.
    pub fn is_batched(&self) -> bool {
        self.players.iter().any(|player| player.wants_batches())
            && self.players.iter().all(|player| !player.is_engine() && player.move_time().is_none())
    }

    /// Asks each player in turn about all the games in which it is to move.
    fn play_together(&self, pairs: Range<usize>) -> Result<Vec<Pair>> {
        let mut games: Vec<[Ongoing<G>; 2]> =
            pairs.clone().map(|number| Seat::BOTH.map(|seat| self.begin(number, seat))).collect();
        let mut turn = 0;
        while games.iter().flatten().any(|game| game.turn().is_some()) {
            let player = self.players[turn];
            let mut waiting: Vec<&mut Ongoing<G>> =
                games.iter_mut().flatten().filter(|game| game.turn() == Some(turn)).collect();
            let positions = waiting.iter().map(|game| game.position.clone());
            let choices = match player.choices_at_once(positions, &self.limits)? {
                Some(choices) => choices,
                None => {
                    let choose = |agent: &mut Box<dyn Agent<G> + '_>,
                                  game: &mut &mut Ongoing<G>| {
                        agent.choose(&game.position, &mut game.random, &self.limits)
                    };
                    let choices = waiting.par_iter_mut().map_init(|| player.agent(), choose);
                    choices.collect::<Result<_>>()?
                }
            };
            require!(!self.limits.is_stopped(), Stopped: "the match was stopped");
            for (game, choice) in waiting.into_iter().zip(&choices) {
                game.play(choice);
            }
            turn = 1 - turn;
        }
        let played: Vec<Pair> = games.into_iter().map(|pair| pair.map(Ongoing::end)).collect();
        for (number, pair) in pairs.zip(&played) {
            (self.on_pair)(number, pair);
        }
        Ok(played)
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
        let counts_repeats = self.players.iter().any(|player| player.is_uniform());
        Evidence { pairs: Pairs::default(), seen: Default::default(), counts_repeats }
    }

    fn begin(&self, number: usize, seat_of_a: Seat) -> Ongoing<G> {
        Ongoing {
            position: self.openings[number % self.openings.len()].clone(),
            seat_of_a,
            random: Stream::new(self.seed, Purpose::Players, &[number as u64, seat_of_a as u64]),
            cut_short: 0,
            time_used: Default::default(),
        }
    }

    fn play_game(
        &self,
        agents: &mut [Box<dyn Agent<G> + '_>; 2],
        number: usize,
        seat_of_a: Seat,
    ) -> Result<Played> {
        let mut game = self.begin(number, seat_of_a);
        for agent in agents.iter_mut() {
            agent.new_game();
        }
        loop {
            // A stop may have cut the last search short.
            require!(!self.limits.is_stopped(), Stopped: "the match was stopped");
            let Some(turn) = game.turn() else { return Ok(game.end()) };
            match agents[turn].choose(&game.position, &mut game.random, &self.limits) {
                Ok(choice) => game.play(&choice),
                Err(error) if error.kind() == ErrorKind::Engine => {
                    return Ok(Played { forfeit: Some(error.to_string()), ..game.end() });
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn result(&self, oracle: &dyn Oracle<G>, played: &[Pair]) -> MatchResult {
        let games = || played.iter().flatten();
        let count = |outcome: Outcome| -> u64 {
            games().filter(|game| game.outcome == outcome).count() as u64
        };
        let mut evidence = self.evidence();
        for pair in played {
            evidence.add(pair);
        }
        let (won_starts, converted) = self.conversions(oracle, played).unzip();
        let [a, b] = self.players.map(|player| player.name().to_owned());
        MatchResult {
            a,
            b,
            won_starts,
            converted,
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
    fn conversions(&self, oracle: &dyn Oracle<G>, played: &[Pair]) -> Option<(u64, u64)> {
        // The other player's win, as `a` sees it.
        let win = [Outcome::Loss, Outcome::Win]
            [self.players.iter().rposition(|player| player.is_perfect())?];
        let (mut won_starts, mut converted) = (0, 0);
        for (opening, pair) in self.openings.iter().cycle().zip(played) {
            let mut budget = Limits::nodes(oracle.node_budget()).and(&self.limits).start();
            let bounds = oracle.solve(opening, Question::Margin, &mut budget);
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
