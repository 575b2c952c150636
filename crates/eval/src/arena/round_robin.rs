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
use cairn_io::files::Lock;
use cairn_solve::Solver;
use cairn_stats::Sprt;
use serde_json::json;

use super::balanced::balanced;
use super::folder::add_match;
use super::journal::Journal;
use super::matches::{Match, MatchExecutor, MatchResult, OPENING_PLIES, Pair};
use super::time_used::{MoveTime, TimeUsed};
use super::tournament::{SequentialResult, Tournament};
use crate::player::Player;

const MAX_PLAYERS: usize = 500;
const MAX_PAIRS: usize = 1_000_000;
const USUAL_PAIRS: usize = 100;
const USUAL_SEQUENTIAL_CAP: usize = 5000;
/// Each balanced opening has to be solved first.
const USUAL_BALANCED_CAP: usize = 300;
/// Pairs that are played between two looks at a sequential test, and more of them on other
/// machines or for a player that wants batches.
const SMALL_BATCH: usize = 32;
const LARGE_BATCH: usize = 256;

/// What the matches of a tournament have come to.
struct Results {
    /// By their numbers in the schedule.
    matches: BTreeMap<usize, MatchResult>,
    /// For each player.
    time_used: Vec<TimeUsed>,
    is_stopped: bool,
}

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

    /// The player whose Elo is 0, who then plays in the first match. By default it is `random`, or
    /// else the last player.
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
        let (tournament, _lock) = self.play()?;
        if let Some(folder) = &self.folder {
            tournament.write(folder)?;
        }
        Ok(tournament)
    }

    /// Leaves the games to other machines, but for those of an engine, a function or a network.
    #[doc(hidden)]
    pub fn executor(self, executor: impl MatchExecutor<G> + 'static) -> Self {
        Self { executor: Some(Box::new(executor)), ..self }
    }

    /// All of [`run`](Self::run) but the last write, whose failure should not cost the results. The
    /// lock keeps the folder for that write.
    #[doc(hidden)]
    pub fn play(&self) -> Result<(Tournament, Option<Lock>)> {
        self.check()?;
        let anchor =
            self.anchor_among(&self.players.iter().map(Player::name).collect::<Vec<_>>())?;
        for player in &self.players {
            if self.executor.is_some() && player.is_engine() {
                let name = player.name();
                self.notice(&format!(
                    "{name} plays its matches here, since workers run no commands."
                ));
            }
        }
        let (mut lock, mut journal) = (None, None);
        if let Some(folder) = &self.folder {
            lock = Some(Journal::lock(folder)?);
            journal = Some(Journal::open(folder, &self.terms())?);
        }
        let results = on_pool(|| self.play_matches(anchor, journal.as_ref()))?;
        if let Some(journal) = journal {
            journal.close(!results.is_stopped)?;
        }
        Ok((self.rate(results, self.players[anchor].name())?, lock))
    }

    /// Rates the players who have played.
    fn rate(&self, results: Results, planned_anchor: &str) -> Result<Tournament> {
        let matches: Vec<MatchResult> = results.matches.into_values().collect();
        require!(
            !matches.is_empty(),
            Stopped: "the tournament was stopped before its first result"
        );
        let (mut names, mut move_times) = (Vec::new(), Vec::new());
        for (player, used) in self.players.iter().zip(results.time_used) {
            let name = player.name();
            if matches.iter().any(|result| result.a == name || result.b == name) {
                names.push(name.to_owned());
                let given = player.move_time().map(|time| time.as_secs_f64());
                move_times.extend(MoveTime::new(name, used, given));
            }
        }
        let anchor = self.anchor_among(&names)?;
        if names[anchor] != planned_anchor {
            let stand_in = &names[anchor];
            self.notice(&format!("{planned_anchor} has not played, so {stand_in} is the anchor."));
        }
        let game = self.solver.game().id();
        let mut tournament = Tournament::new(game, self.seed, &names, anchor, matches)?;
        tournament.move_times = move_times;
        tournament.interrupted = results.is_stopped;
        if let Some(test) = self.test {
            tournament.sprt = Some(SequentialResult::new(test, &tournament.matches[0].pairs));
        }
        Ok(tournament)
    }

    /// All that decides the games.
    fn terms(&self) -> serde_json::Value {
        let players: Vec<_> =
            self.players.iter().map(|player| (player.name(), player.terms())).collect();
        json!({
            "game": self.solver.game().id(),
            "players": players,
            "seed": self.seed,
            "pairs": self.pair_count(),
            "opening_plies": self.opening_plies,
            "balanced": self.is_balanced,
            "sprt": self.test.map(|test| test.elo),
        })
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
        for player in &self.players {
            player.check_game(self.solver.game())?;
        }
        Ok(())
    }

    fn anchor_among(&self, names: &[impl AsRef<str>]) -> Result<usize> {
        let plain = |name: &str| name.replace(cairn_net::Model::MARK, "");
        let place =
            |wanted: &str| names.iter().position(|own| plain(own.as_ref()) == plain(wanted));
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
        let openings = if self.is_balanced {
            balanced(&self.solver, openings, count, &self.limits)?
        } else {
            openings.draw(count)
        };
        if openings.len() < count && self.test.is_none() {
            self.notice(&format!(
                "There are only {} distinct openings, so they are used again.",
                openings.len()
            ));
        }
        Ok(openings)
    }

    /// Each match's number and players, in the order of play. An anchor that was named meets the
    /// first player at once, so that it is still the anchor after a stop.
    fn schedule(&self, anchor: usize) -> Vec<(usize, [usize; 2])> {
        let mut schedule = Vec::new();
        for a in 0..self.players.len() {
            for b in a + 1..self.players.len() {
                schedule.push((schedule.len(), [a, b]));
            }
        }
        if self.anchor.is_some() {
            schedule[..anchor.max(1)].rotate_right(1);
        }
        schedule
    }

    fn play_matches(&self, anchor: usize, journal: Option<&Journal>) -> Result<Results> {
        let openings = self.openings()?;
        let progress = &self.solver.config().progress;
        let schedule = self.schedule(anchor);
        let total = (schedule.len() * self.pair_count()) as u64;
        let done = AtomicU64::new(0);
        let time_used = vec![TimeUsed::default(); self.players.len()];
        let mut results = Results { matches: BTreeMap::new(), time_used, is_stopped: false };
        for (index, [a, b]) in schedule {
            let players = [&self.players[a], &self.players[b]];
            let earlier = journal.map(|journal| journal.played(index)).unwrap_or_default();
            done.fetch_add(earlier.len() as u64, Relaxed);
            let ended = Mutex::new(BTreeMap::new());
            let on_pair = &|number: usize, pair: &Pair| {
                self.notice_forfeits(players, number, pair);
                if let Some(journal) = journal {
                    journal.add((index, number), pair);
                }
                ended.lock().unwrap_or_else(PoisonError::into_inner).insert(number, pair.clone());
                progress.task("playing", done.fetch_add(1, Relaxed), total);
            };
            let (seed, limits) = (self.seed, self.limits.clone());
            let contest = Match { players, openings: &openings, seed, limits, on_pair };
            let played = match self.play_match(&contest, &earlier) {
                Err(error) if error.kind() == ErrorKind::Stopped || self.limits.is_stopped() => {
                    results.is_stopped = true;
                    let mut ended = ended.lock().unwrap_or_else(PoisonError::into_inner);
                    let mut played = earlier;
                    while let Some(pair) = ended.remove(&played.len()) {
                        played.push(pair);
                    }
                    played
                }
                played => played?,
            };
            for game in played.iter().flatten() {
                results.time_used[a] += game.time_used[0];
                results.time_used[b] += game.time_used[1];
            }
            if !played.is_empty() {
                results.matches.insert(index, self.conclude(&contest, &played)?);
            }
            if results.is_stopped {
                break;
            }
        }
        progress.task("playing", total, total);
        Ok(results)
    }

    /// `earlier` are its first pairs, which need no playing.
    fn play_match(&self, contest: &Match<'_, G>, earlier: &[Pair]) -> Result<Vec<Pair>> {
        let is_local = contest.players.iter().any(|player| player.is_local());
        let executor = self.executor.as_ref().filter(|_| !is_local);
        let play = |pairs: Range<usize>| -> Result<Vec<Pair>> {
            let first = earlier.len().clamp(pairs.start, pairs.end);
            let later = match executor {
                Some(executor) => executor.play(contest, first..pairs.end)?,
                None => contest.play(first..pairs.end)?,
            };
            Ok([earlier.get(pairs.start..first).unwrap_or_default(), &later].concat())
        };
        let batch =
            if executor.is_some() || contest.is_batched() { LARGE_BATCH } else { SMALL_BATCH };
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
