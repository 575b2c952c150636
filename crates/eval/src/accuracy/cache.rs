//! Keeping solved samples in the solver's cache.

use std::path::Path;

use cairn_core::{Game, GameExt, Limits, Position, Purpose, Stream};
use cairn_io::{Format, files};
use cairn_solve::Solver;
use serde::{Deserialize, Serialize};

use super::groups::Extent;
use super::sampling::Sampling;
use super::test_set::{Case, TestSet};

/// Raise the version whenever sampling changes, so that old sets are not mistaken for new ones.
const FORMAT: Format = Format { magic: b"cairnset", version: 3 };

#[derive(Serialize, Deserialize)]
struct Stored {
    key: String,
    has_margins: bool,
    unsolved: usize,
    undecided: usize,
    stones: Extent,
    max_stones: Option<u32>,
    /// Each position in notation, with its margins.
    cases: Vec<(String, Box<[i16]>)>,
}

impl<G: Game> TestSet<G> {
    /// Draws and solves a sample, or reads it from the solver's cache.
    pub fn sampled(solver: &Solver<G>, sampling: Sampling, limits: &Limits) -> Self {
        let game = solver.game();
        let draw = || {
            let states = sampling.draw(solver, &limits.stops().start());
            Self::solve(solver, &states, limits).up_to(game, sampling.stones)
        };
        let Some(cache) = &solver.config().cache else { return draw() };
        let key = key(game, sampling, limits);
        let folder = cache.join("positions");
        let path = folder.join(files::slug(&key) + ".bin");
        if let Some(set) = Self::read(game, &key, &path) {
            return set;
        }
        let set = draw();
        // Gaps that the nodes left are part of the set, which must stay fixed. A clock's are not.
        let is_final = !limits.is_stopped() && (set.unsolved == 0 || limits.time.is_none());
        if is_final && files::create_folder(&folder).is_ok() {
            // Without its cache, the set is only solved again.
            let _ = files::write_atomically(&path, &FORMAT.seal(&set.stored(game, key)));
        }
        set
    }

    fn stored(&self, game: &G, key: String) -> Stored {
        let Self { has_margins, unsolved, undecided, stones, max_stones, .. } = *self;
        let mut cases = Vec::new();
        for Case { state, margins } in &self.cases {
            cases.push((game.format_position(state), margins.clone()));
        }
        Stored { key, has_margins, unsolved, undecided, stones, max_stones, cases }
    }

    fn read(game: &G, key: &str, path: &Path) -> Option<Self> {
        let stored: Stored = FORMAT.open(&std::fs::read(path).ok()?).ok()?;
        let mut cases = Vec::new();
        for (text, margins) in stored.cases {
            let state = game.parse_position(&text).ok()?;
            if game.moves(&state).len() != margins.len() {
                return None;
            }
            cases.push(Case { state, margins });
        }
        let Stored { has_margins, unsolved, undecided, stones, max_stones, .. } = stored;
        let set =
            Self { unsolved, undecided, stones, max_stones, ..Self::new(game, cases, has_margins) };
        (stored.key == key).then_some(set)
    }
}

fn key<G: Game>(game: &G, sampling: Sampling, limits: &Limits) -> String {
    let Sampling { count, stones, seed, from_games } = sampling;
    let source = if from_games { " games" } else { "" };
    let nodes = limits.nodes.unwrap_or(u64::MAX);
    let (id, version, rules) = (game.id(), FORMAT.version, fingerprint(game));
    format!("{id} {count} {stones} {seed} {nodes} v{version} {rules:08x}{source}")
}

/// How some random games go, since a user who changes their game's rules may keep its id.
fn fingerprint<G: Game>(game: &G) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut random = Stream::new(0, Purpose::Conformance, &[]);
    for _ in 0..20 {
        let mut position = Position::start(game);
        while position.ending().is_none() {
            position.push(random.pick(&position.legal_moves()));
        }
        hasher.update(format!("{} {:?}", position.line(), position.ending()).as_bytes());
    }
    hasher.finalize()
}
