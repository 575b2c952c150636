//! Monte Carlo tree search. A search hands out leaves and takes back their evaluations, so that
//! one caller can batch many searches.

mod gumbel;
mod puct;
#[cfg(test)]
mod tests;
mod tree;

use serde::{Deserialize, Serialize};

use self::gumbel::Gumbel;
use self::tree::{Edge, Tree};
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
            simulations: 32,
            cache: 8192,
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
}

impl<G: Game> Search<G> {
    pub fn new(game: &G, settings: SearchSettings) -> Self {
        let stones = game.stones_in_play(&game.start()).max(1);
        Self {
            settings,
            tree: Tree::new(2.0 * settings.margin_weight / stones as f32),
            gumbel: Gumbel::new(&settings),
            noise: None,
            simulations: 0,
        }
    }

    /// Forgets the last search. The next leaf is the root, which must be unfinished.
    pub fn begin(&mut self, noise: Option<Stream>) {
        self.tree.clear();
        self.noise = noise;
        self.simulations = 0;
    }

    /// Simulations since [`begin`](Self::begin), those that reached a known result included.
    pub fn simulations(&self) -> u32 {
        self.simulations
    }

    /// Descends to a leaf that needs evaluating and leaves `history` there, until
    /// [`expand`](Self::expand). Returns false, with `history` at the root, once the search is over.
    pub fn next_leaf(&mut self, history: &mut History<'_, G>) -> bool {
        if self.tree.is_empty() {
            return true;
        }
        while self.simulations < self.settings.simulations && self.tree.root().proof.is_none() {
            self.simulations += 1;
            let Self { tree, gumbel, settings, .. } = self;
            let found = match settings.kind {
                SearchKind::Gumbel => tree.simulate(history, |node| gumbel.select(node)),
                SearchKind::Puct => {
                    tree.simulate(history, |node| puct::select(node, settings.exploration))
                }
            };
            if found {
                return true;
            }
        }
        false
    }

    /// Takes the evaluation of the last leaf, and returns `history` to the root.
    pub fn expand(&mut self, history: &mut History<'_, G>, prediction: Prediction<'_>) {
        let is_root = self.tree.is_empty();
        self.tree.expand(history, prediction);
        if !is_root {
            return;
        }
        match (self.settings.kind, &mut self.noise) {
            (SearchKind::Gumbel, noise) => self.gumbel.begin(self.tree.root(), noise.as_mut()),
            (SearchKind::Puct, Some(noise)) => {
                puct::add_noise(self.tree.root_edges_mut(), self.settings.noise, noise);
            }
            (SearchKind::Puct, None) => {}
        }
    }

    /// The best move found. It is a proven win if there is one, and a proven loss only if all are.
    pub fn verdict(&self) -> Verdict {
        let root = self.tree.root();
        let merit = |index: usize| -> (i8, f32) {
            let edge = &root.edges[index];
            let certainty = if edge.proven { edge.mean.value as i8 } else { 0 };
            let rating = match self.settings.kind {
                _ if root.proof.is_some() || certainty != 0 => root.utility(edge.mean),
                SearchKind::Gumbel => self.gumbel.rating(root, index),
                SearchKind::Puct => puct::rating(root, edge),
            };
            (certainty, rating)
        };
        let edge = &root.edges[argmax((0..root.edges.len()).map(merit))];
        Verdict { best: edge.mv, estimate: if edge.visits > 0 { edge.mean } else { root.estimate } }
    }

    /// The move for self-play to make: drawn from the improved policy.
    pub fn sample(&mut self, random: &mut Stream) -> Move {
        let root = self.tree.root();
        match self.settings.kind {
            SearchKind::Puct if root.proof.is_none() => {
                root.edges[puct::sample(root, self.settings.temperature, random)].mv
            }
            // Gumbel's noise at the root has made the verdict a sample already.
            _ => self.verdict().best,
        }
    }

    /// Appends the training target for the policy: a probability for each legal move.
    pub fn write_policy(&mut self, policy: &mut Vec<f32>) {
        let root = self.tree.root();
        let start = policy.len();
        match (root.proof, self.settings.kind) {
            (Some(proof), _) => {
                // Among equally good moves the network keeps its own preference.
                let keeps = |edge: &Edge| -> bool { edge.proven && edge.mean == proof };
                policy.extend(root.edges.iter().map(|edge| f32::from(keeps(edge)) * edge.prior));
            }
            (None, SearchKind::Gumbel) => policy.extend(self.gumbel.improved_policy(root)),
            (None, SearchKind::Puct) => policy.extend(root.edges.iter().map(|e| e.visits as f32)),
        }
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
