//! Monte Carlo tree search. A search hands out leaves and takes back their evaluations, so that
//! one caller can batch many searches.

mod edges;
mod gumbel;
mod puct;
#[cfg(test)]
mod tests;
mod tree;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use self::edges::Edge;
use self::gumbel::{Gumbel, Sigma};
use self::tree::Tree;
use crate::evaluator::{Estimate, Prediction};
use crate::game::{Game, History, Move};
use crate::seed::Stream;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    Gumbel,
    Puct,
}

/// The `[search]` settings; `docs/settings.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchSettings {
    pub kind: SearchKind,
    pub simulations: u32,
    pub cache: usize,
    pub reuse: bool,
    pub proofs: bool,
    pub greed: f32,
    pub softening: f32,
    pub margin_weight: f32,
    pub considered: usize,
    pub value_scale: f32,
    pub value_floor: f32,
    pub exploration: f32,
    pub noise: f32,
    pub temperature: f32,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            kind: SearchKind::Gumbel,
            simulations: 12,
            cache: 0,
            reuse: true,
            proofs: true,
            greed: 0.7,
            softening: 1.7,
            margin_weight: 1.0,
            considered: 16,
            value_scale: 0.1,
            value_floor: 0.5,
            exploration: 1.5,
            noise: 0.25,
            temperature: 1.0,
        }
    }
}

/// What a finished search recommends.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The move that the search rates highest.
    pub best: Move,
    /// For the mover, if they play `best`.
    pub estimate: Estimate,
}

/// One search at a time, with memory that is reused.
pub struct Search<G: Game> {
    settings: SearchSettings,
    tree: Tree<G>,
    gumbel: Gumbel,
    /// Present in self-play, where the root gets noise.
    noise: Option<Stream>,
    simulations: u32,
    level: Level,
}

impl<G: Game> Search<G> {
    pub fn new(game: &G, settings: SearchSettings) -> Self {
        let stones = game.stones_in_play(&game.start()).max(1);
        Self {
            settings,
            tree: Tree::new(settings, 2.0 * settings.margin_weight / stones as f32),
            gumbel: Gumbel::new(&settings),
            noise: None,
            simulations: 0,
            level: Level::new(),
        }
    }

    /// Forgets the last search. The next leaf is the root, which must be unfinished.
    pub fn begin(&mut self, noise: Option<Stream>) {
        self.tree.clear();
        (self.noise, self.simulations) = (noise, 0);
    }

    /// Begins at the position that `mv` makes of the last root, with what is known of it already.
    pub fn begin_after(&mut self, mv: Move, noise: Option<Stream>) {
        if !self.settings.reuse {
            return self.begin(noise);
        }
        dispatch!(self.level, simd => self.tree.keep_subtree(simd, mv));
        (self.noise, self.simulations) = (noise, 0);
        if !self.tree.is_empty() {
            self.prepare_root();
        }
    }

    /// Simulations since the search began, those that reached a known result included.
    pub fn simulations(&self) -> u32 {
        self.simulations
    }

    /// The memory that the tree fills.
    pub fn bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// Descends to a leaf that needs evaluating and leaves `history` there, until
    /// [`expand`](Self::expand). Returns false, with `history` at the root, once the search is over.
    pub fn next_leaf(&mut self, history: &mut History<'_, G>) -> bool {
        if self.tree.is_empty() {
            return true;
        }
        while self.simulations < self.settings.simulations && self.tree.proof().is_none() {
            self.simulations += 1;
            // `dispatch!` enables the processor's instructions only in code that is inlined into it.
            if dispatch!(self.level, simd => self.tree.simulate(simd, history, &mut self.gumbel)) {
                return true;
            }
        }
        false
    }

    /// Takes the evaluation of the last leaf, and returns `history` to the root.
    pub fn expand(&mut self, history: &mut History<'_, G>, prediction: Prediction<'_>) {
        let is_root = self.tree.is_empty();
        dispatch!(self.level, simd => self.tree.expand(simd, history, prediction, &mut self.gumbel));
        if is_root {
            self.prepare_root();
        }
    }

    fn prepare_root(&mut self) {
        match (self.settings.kind, &mut self.noise) {
            (SearchKind::Gumbel, noise) => self.gumbel.begin(self.tree.root(), noise.as_mut()),
            (SearchKind::Puct, Some(noise)) => {
                puct::add_noise(self.tree.root_priors_mut().collect(), self.settings.noise, noise);
            }
            (SearchKind::Puct, None) => {}
        }
    }

    fn root_sigma(&self) -> Sigma {
        dispatch!(self.level, simd => self.gumbel.sigma(simd, self.tree.root()))
    }

    /// The best move found. It is a proven win if there is one, and a proven loss only if all are.
    pub fn verdict(&self) -> Verdict {
        let (root, sigma) = (self.tree.root(), self.root_sigma());
        let merit = |(index, edge): (usize, Edge)| -> (i8, f32) {
            let certainty = if edge.proven { edge.estimate.value as i8 } else { 0 };
            let rating = match self.settings.kind {
                _ if self.tree.proof().is_some() || certainty != 0 => root.utility(edge.estimate),
                SearchKind::Gumbel => self.gumbel.rating(root, sigma, index),
                SearchKind::Puct => puct::rating(root, edge),
            };
            (certainty, rating)
        };
        let edge = root.edge(argmax(root.edges().enumerate().map(merit)));
        let estimate = if edge.visits > 0.0 { edge.estimate } else { root.estimate };
        Verdict { best: edge.mv, estimate }
    }

    /// The move for self-play to make, given the [`verdict`](Self::verdict).
    pub fn sample(&self, verdict: Verdict, random: &mut Stream) -> Move {
        let root = self.tree.root();
        match self.settings.kind {
            SearchKind::Puct if self.tree.proof().is_none() => {
                root.edge(puct::sample(root, self.settings.temperature, random)).mv
            }
            // Gumbel's noise at the root has made the verdict a sample already.
            _ => verdict.best,
        }
    }

    /// Appends the training target for the policy: a probability for each legal move.
    pub fn write_policy(&self, policy: &mut Vec<f32>) {
        let (root, sigma, start) = (self.tree.root(), self.root_sigma(), policy.len());
        policy.extend(root.edges().map(|edge| match (self.tree.proof(), self.settings.kind) {
            // Among equally good moves the network keeps its own preference.
            (Some(proof), _) => f32::from(edge.proven && edge.estimate == proof) * edge.prior,
            (None, SearchKind::Gumbel) => edge.prior * sigma.of(root, edge).exp(),
            (None, SearchKind::Puct) => edge.visits,
        }));
        let total: f32 = policy[start..].iter().sum();
        policy[start..].iter_mut().for_each(|weight| *weight /= total);
    }

    /// The line that the search expects, after `first`.
    pub fn principal_line(&self, first: Move) -> Vec<Move> {
        self.tree.most_visited_line(first)
    }
}

/// The index of the first greatest item, and 0 if there is none.
#[inline]
pub fn argmax<T: PartialOrd>(items: impl IntoIterator<Item = T>) -> usize {
    let mut items = items.into_iter().enumerate();
    let Some(first) = items.next() else { return 0 };
    items.fold(first, |best, item| if item.1 > best.1 { item } else { best }).0
}
