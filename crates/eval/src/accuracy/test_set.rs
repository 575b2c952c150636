//! Positions with the exact margin of every move.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{Game, GameExt, Limits, Position, Purpose, Stream};
use cairn_io::{Format, files};
use cairn_solve::{OracleExt, Question, Solver};
use rayon::prelude::*;

use super::groups::{Extent, extent};
use super::sampling::Sampling;

/// Raise the version whenever sampling changes, so that old sets are not mistaken for new ones.
const CACHE_FORMAT: Format = Format { magic: b"cairnset", version: 1 };

/// A position in notation, and its margins.
type StoredCase = (String, Box<[i16]>);

#[derive(Clone)]
pub struct Case<S> {
    pub state: S,
    /// The mover's final margin after each legal move, in order.
    pub margins: Box<[i16]>,
}

pub struct TestSet<G: Game> {
    pub cases: Vec<Case<G::State>>,
    /// Positions that the budget did not settle, which are left out.
    pub unsolved: usize,
    /// Whether these are all the game's positions, so that a share of them has no sampling error.
    pub is_complete: bool,
    /// The stones in play that are divided into stages. A part of a set keeps those of the whole.
    pub stones: Extent,
}

/// How some random games go, since a user who changes their game's rules may keep its id.
fn fingerprint<G: Game>(game: &G) -> u32 {
    let (mut hasher, mut random) =
        (crc32fast::Hasher::new(), Stream::new(0, Purpose::Conformance, &[]));
    for _ in 0..20 {
        let mut position = Position::start(game);
        while position.ending().is_none() {
            position.push(random.pick(&position.legal_moves()));
        }
        hasher.update(format!("{} {:?}", position.line(), position.ending()).as_bytes());
    }
    hasher.finalize()
}

pub(super) fn margins<G: Game>(
    solver: &Solver<G>,
    state: G::State,
    limits: &Limits,
) -> Option<Box<[i16]>> {
    let mut position = Position::new(solver.game(), state);
    let mut meter = limits.start();
    let moves = position.legal_moves().into_iter();
    let bounds =
        moves.map(|mv| solver.oracle().after(&mut position, mv, Question::Margin, &mut meter));
    bounds.map(|bounds| Some(bounds.margin()? as i16)).collect()
}

impl<G: Game> TestSet<G> {
    pub(super) fn new(game: &G, cases: Vec<Case<G::State>>, unsolved: usize) -> Self {
        let stones = extent(cases.iter().map(|case| game.stones_in_play(&case.state)));
        Self { cases, unsolved, is_complete: false, stones }
    }

    /// Solves unfinished positions on the thread pool, with `limits` for each.
    pub fn solve(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let progress = &solver.config().progress;
        let done = AtomicU64::new(0);
        let total = states.len() as u64;
        let case = |&state: &G::State| -> Option<Case<G::State>> {
            let margins = margins(solver, state, limits);
            let done = done.fetch_add(1, Relaxed);
            if done.is_multiple_of(total / 200 + 1) {
                progress.task("solving positions", done, total);
            }
            Some(Case { state, margins: margins? })
        };
        let cases: Vec<Case<G::State>> = states.par_iter().filter_map(case).collect();
        progress.task("solving positions", total, total);
        let unsolved = states.len() - cases.len();
        Self::new(solver.game(), cases, unsolved)
    }

    /// Solves all the positions that a game has.
    pub fn complete(solver: &Solver<G>, states: &[G::State], limits: &Limits) -> Self {
        let set = Self::solve(solver, states, limits);
        Self { is_complete: set.unsolved == 0, ..set }
    }

    /// Draws and solves a sample, or reads it from the solver's cache.
    pub fn sampled(solver: &Solver<G>, sampling: Sampling, limits: &Limits) -> Self {
        let Sampling { count, stones, seed, from_games } = sampling;
        let source = if from_games { " games" } else { "" };
        let id = solver.game().id();
        let nodes = limits.nodes.unwrap_or(u64::MAX);
        let version = CACHE_FORMAT.version;
        let rules = fingerprint(solver.game());
        let key = format!("{id} {count} {stones} {seed} {nodes} v{version} {rules:08x}{source}");
        let folder = solver.config().cache.as_ref().map(|cache| cache.join("positions"));
        let path = folder.as_ref().map(|folder| folder.join(files::slug(&key) + ".bin"));
        if let Some(set) = path.as_ref().and_then(|path| Self::read(solver.game(), &key, path)) {
            return set;
        }
        let meter = limits.stops().start();
        let set = Self::solve(solver, &sampling.draw(solver, &meter), limits);
        // Gaps that the nodes left are part of the set, which must stay fixed. A clock's are not.
        let is_final = !meter.is_late() && (set.unsolved == 0 || limits.time.is_none());
        if let (Some(folder), Some(path), true) = (folder, path, is_final) {
            let stored = |case: &Case<G::State>| {
                (solver.game().format_position(&case.state), case.margins.clone())
            };
            let bytes = CACHE_FORMAT.seal(&(
                key,
                set.unsolved,
                set.cases.iter().map(stored).collect::<Vec<_>>(),
            ));
            let _ =
                files::create_folder(&folder).and_then(|()| files::write_atomically(&path, &bytes));
        }
        set
    }

    fn read(game: &G, key: &str, path: &Path) -> Option<Self> {
        let (stored_key, unsolved, stored): (String, usize, Vec<StoredCase>) =
            CACHE_FORMAT.open(&std::fs::read(path).ok()?).ok()?;
        let case = |(text, margins): StoredCase| -> Option<Case<G::State>> {
            let state = game.parse_position(&text).ok()?;
            (game.moves(&state).len() == margins.len()).then_some(Case { state, margins })
        };
        let cases = stored.into_iter().map(case).collect::<Option<_>>()?;
        (stored_key == key).then(|| Self::new(game, cases, unsolved))
    }

    /// At most `count` of the cases, spread over them all, for a player that is slow.
    pub fn thinned(&self, count: usize) -> Self {
        let total = self.cases.len();
        if total <= count {
            return Self { cases: self.cases.clone(), ..*self };
        }
        // A step that is prime to the total visits no case twice, and follows no pattern in them.
        const PRIME: u64 = 2_654_435_761;
        let nth = |n: usize| self.cases[(n as u64 * PRIME % total as u64) as usize].clone();
        Self { cases: (0..count).map(nth).collect(), is_complete: false, ..*self }
    }
}
