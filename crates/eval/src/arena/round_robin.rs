//! Setting up a round robin, and playing it.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use cairn_core::{
    Error, ErrorKind, Game, Limits, Openings, Outcome, Position, Result, Stop, on_pool, require,
};
use cairn_solve::Solver;
use cairn_stats::Sprt;
use serde_json::json;

use super::balanced::balanced;
use super::folder::add_match;
use super::journal::Journal;
use super::matches::{Match, MatchExecutor, MatchResult, OPENING_PLIES, Pair};
use super::tournament::{SequentialResult, Tournament};
use crate::player::Player;

const MAX_PLAYERS: usize = 500;
const MAX_PAIRS: usize = 1_000_000;
const USUAL_PAIRS: usize = 100;
const USUAL_SEQUENTIAL_CAP: usize = 5000;
/// Each balanced opening has to be solved first.
const USUAL_BALANCED_CAP: usize = 300;
/// Pairs that are played between two looks at a sequential test, here and on other machines.
const LOCAL_BATCH: usize = 32;
const REMOTE_BATCH: usize = 256;

/// A round robin in which each opening is played from both seats.
#[must_use]
pub struct Arena<G: Game> {
    solver: Solver<G>,
    players: Vec<Player<G>>,
    pairs: Option<usize>,
    seed: u64,
    anchor: Option<String>,
    opening_plies: u16,
    is_balanced: bool,
    test: Option<Sprt>,
    folder: Option<PathBuf>,
    executor: Option<Box<dyn MatchExecutor<G>>>,
    limits: Limits,
}

impl<G: Game> Arena<G> {
    /// An arena with no players yet. The solver only judges openings, and reports progress.
    pub fn new(solver: &Solver<G>) -> Self {
        Self {
            solver: solver.clone(),
            players: Vec::new(),
            pairs: None,
            seed: 1,
            anchor: None,
            opening_plies: OPENING_PLIES as u16,
            is_balanced: false,
            test: None,
            folder: None,
            executor: None,
            limits: Limits::NONE,
        }
    }

    /// Adds a player. One whose name is taken gets a number after it.
    pub fn player(mut self, player: Player<G>) -> Self {
        let is_free = |name: &String| self.players.iter().all(|known| known.name() != name);
        let numbered = (2..).map(|number: u32| format!("{} ({number})", player.name()));
        let name = iter::once(player.name().to_owned()).chain(numbered).find(is_free);
        self.players.push(player.named(name.unwrap_or_default()));
        self
    }

    /// The openings in each match: by default 100, or for a sequential test at most 5,000.
    pub fn pairs(self, pairs: usize) -> Self {
        Self { pairs: Some(pairs), ..self }
    }

    /// Seeds the openings and the players' dice. By default, 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The player whose Elo is 0. By default `random`, or else the last.
    pub fn anchor(self, name: impl Into<String>) -> Self {
        Self { anchor: Some(name.into()), ..self }
    }

    /// Random plies in an opening, by default 3. More are used if these give too few, and 0 is the
    /// start alone.
    pub fn opening_plies(self, opening_plies: u16) -> Self {
        Self { opening_plies, ..self }
    }

    /// Uses only openings that perfect play would end within 2 stones of level.
    pub fn balanced(self, is_balanced: bool) -> Self {
        Self { is_balanced, ..self }
    }

    /// Stops once it is clear whether the first of two players is stronger by `elo`.
    pub fn sprt(self, elo: f64) -> Self {
        Self { test: Some(Sprt { elo }), ..self }
    }

    /// Saves the games and the results in a new folder, which a report can be drawn from. If the
    /// tournament is stopped, the same arena resumes it there.
    pub fn dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Ends with the results so far as soon as `stop` is raised. It fails if there are none.
    pub fn until(self, stop: &Stop) -> Self {
        Self { limits: self.limits.until(stop), ..self }
    }

    /// Plays every match, and rates the players.
    pub fn run(&self) -> Result<Tournament> {
        let tournament = self.play()?;
        self.folder.iter().try_for_each(|folder| tournament.write(folder))?;
        Ok(tournament)
    }

    /// Leaves the games to other machines, but for an outside engine's.
    #[doc(hidden)]
    pub fn executor(self, executor: impl MatchExecutor<G> + 'static) -> Self {
        Self { executor: Some(Box::new(executor)), ..self }
    }

    /// All of [`run`](Self::run) but the last write, whose failure should not cost the results.
    #[doc(hidden)]
    pub fn play(&self) -> Result<Tournament> {
        self.check()?;
        let mut names: Vec<String> =
            self.players.iter().map(|player| player.name().into()).collect();
        let anchor = self.anchor_among(&names)?;
        for engine in
            self.players.iter().filter(|player| self.executor.is_some() && player.is_engine())
        {
            self.notice(&format!(
                "{} plays its matches here, since workers run no commands.",
                engine.name()
            ));
        }
        let journal = self
            .folder
            .as_deref()
            .map(|folder| Journal::open(folder, &self.terms()))
            .transpose()?;
        let (matches, interrupted) = on_pool(|| self.play_matches(journal.as_ref()))?;
        journal.map(|journal| journal.close(!interrupted)).transpose()?;
        require!(!matches.is_empty(), Stopped: "the tournament was stopped before its first result");
        // The first player meets the others in turn.
        names.truncate(matches.len() + 1);
        let anchor = anchor.min(names.len() - 1);
        let mut tournament =
            Tournament::new(self.solver.game().id(), self.seed, &names, anchor, matches)?;
        tournament.interrupted = interrupted;
        tournament.sprt =
            self.test.map(|test| SequentialResult::new(test, &tournament.matches[0].pairs));
        Ok(tournament)
    }

    /// All that decides the games.
    fn terms(&self) -> serde_json::Value {
        let players: Vec<_> =
            self.players.iter().map(|player| (player.name(), player.terms())).collect();
        json!({ "game": self.solver.game().id(), "players": players, "seed": self.seed, "pairs": self.pair_count(), "opening_plies": self.opening_plies, "balanced": self.is_balanced, "sprt": self.test.map(|test| test.elo) })
    }

    fn check(&self) -> Result<()> {
        let count = self.players.len();
        check_player_count(count)?;
        require!(
            (1..=MAX_PAIRS).contains(&self.pair_count()),
            "a match has 1 to {MAX_PAIRS} pairs"
        );
        if let Some(Sprt { elo }) = self.test {
            require!(count == 2, "a sequential test compares two players, not {count}");
            require!(
                (1.0..=400.0).contains(&elo),
                "a sequential test looks for 1 to 400 Elo, not {elo}"
            );
        }
        self.players.iter().try_for_each(|player| player.check_game(self.solver.game()))
    }

    fn anchor_among(&self, names: &[String]) -> Result<usize> {
        let place = |wanted: &str| names.iter().position(|name| name == wanted);
        match &self.anchor {
            Some(anchor) => place(anchor).ok_or_else(|| Error::unknown("anchor", anchor, names)),
            None => Ok(place("random").unwrap_or(names.len() - 1)),
        }
    }

    fn pair_count(&self) -> usize {
        self.pairs.unwrap_or(match (self.test, self.is_balanced) {
            (None, _) => USUAL_PAIRS,
            (Some(_), false) => USUAL_SEQUENTIAL_CAP,
            (Some(_), true) => USUAL_BALANCED_CAP,
        })
    }

    fn openings(&self) -> Result<Vec<Position<G>>> {
        let count = self.pair_count();
        let openings = Openings::new(self.solver.game(), self.opening_plies.into(), self.seed);
        let openings = match self.is_balanced {
            true => balanced(&self.solver, openings, count, &self.limits)?,
            false => openings.draw(count),
        };
        if openings.len() < count && self.test.is_none() {
            self.notice(&format!(
                "There are only {} distinct openings, so they are used again.",
                openings.len()
            ));
        }
        Ok(openings)
    }

    /// The results, and whether a stop cut them short.
    fn play_matches(&self, journal: Option<&Journal>) -> Result<(Vec<MatchResult>, bool)> {
        let openings = self.openings()?;
        let progress = &self.solver.config().progress;
        let count = self.players.len();
        let total = (count * (count - 1) / 2 * self.pair_count()) as u64;
        let done = AtomicU64::new(0);
        let mut results = Vec::new();
        let mut is_stopped = false;
        let schedule = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        for (index, players) in schedule.enumerate() {
            let players = players.map(|player| &self.players[player]);
            let earlier = journal.map(|journal| journal.played(index)).unwrap_or_default();
            done.fetch_add(earlier.len() as u64, Relaxed);
            let ended = Mutex::new(BTreeMap::new());
            let on_pair = &|number: usize, pair: &Pair| {
                self.notice_forfeits(players, number, pair);
                journal.inspect(|journal| journal.add((index, number), pair));
                ended.lock().unwrap_or_else(PoisonError::into_inner).insert(number, pair.clone());
                progress.task("playing", done.fetch_add(1, Relaxed), total);
            };
            let contest = Match {
                players,
                openings: &openings,
                seed: self.seed,
                limits: self.limits.clone(),
                on_pair,
            };
            let played = match self.play_match(&contest, &earlier) {
                Err(error) if error.kind() == ErrorKind::Stopped || self.limits.is_stopped() => {
                    is_stopped = true;
                    let mut ended = ended.lock().unwrap_or_else(PoisonError::into_inner);
                    let later: Vec<Pair> =
                        (earlier.len()..).map_while(|number| ended.remove(&number)).collect();
                    [earlier, later].concat()
                }
                played => played?,
            };
            if !played.is_empty() {
                results.push(self.conclude(&contest, &played)?);
            }
            if is_stopped {
                break;
            }
        }
        progress.task("playing", total, total);
        Ok((results, is_stopped))
    }

    /// `earlier` are its first pairs, which need no playing.
    fn play_match(&self, contest: &Match<'_, G>, earlier: &[Pair]) -> Result<Vec<Pair>> {
        let has_engine = contest.players.iter().any(|player| player.is_engine());
        let executor = self.executor.as_ref().filter(|_| !has_engine);
        let play = |pairs: Range<usize>| -> Result<Vec<Pair>> {
            let first = earlier.len().clamp(pairs.start, pairs.end);
            let later = match executor {
                Some(executor) => executor.play(contest, first..pairs.end)?,
                None => contest.play(first..pairs.end)?,
            };
            Ok([earlier.get(pairs.start..first).unwrap_or_default(), &later].concat())
        };
        let batch = if executor.is_some() { REMOTE_BATCH } else { LOCAL_BATCH };
        match self.test {
            Some(test) => contest.play_sequentially(test, self.pair_count(), batch, play),
            None => play(0..self.pair_count()),
        }
    }

    fn conclude(&self, contest: &Match<'_, G>, played: &[Pair]) -> Result<MatchResult> {
        let result = contest.result(self.solver.oracle(), played);
        let cut_short: u32 = played.iter().flatten().map(|game| game.cut_short).sum();
        if cut_short > 0 {
            let MatchResult { a, b, .. } = &result;
            self.notice(&format!(
                "{a} v {b}: on {cut_short} moves the node budget ended a search short of its depth."
            ));
        }
        if let Some(folder) = &self.folder {
            add_match(folder, contest, played, &result)?;
        }
        Ok(result)
    }

    fn notice_forfeits(&self, players: [&Player<G>; 2], number: usize, pair: &Pair) {
        for (number, game) in (2 * number + 1..).zip(pair) {
            if let Some(reason) = &game.forfeit {
                let loser = players[usize::from(game.outcome == Outcome::Win)].name();
                self.notice(&format!("{loser} forfeits game {number}: {reason}"));
            }
        }
    }

    fn notice(&self, message: &str) {
        self.solver.config().progress.notice(message);
    }
}

/// For a caller whose players are slow to load.
pub fn check_player_count(count: usize) -> Result<()> {
    require!(
        (2..=MAX_PLAYERS).contains(&count),
        "arena takes 2 to {MAX_PLAYERS} players, not {count}"
    );
    Ok(())
}
