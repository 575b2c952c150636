//! One search: its root, its budget and its answer.

use cairn_core::{Game, Move, Position, Stream, argmax};
use fearless_simd::{Level, dispatch};

use super::gumbel::{Gumbel, Sigma};
use super::puct;
use super::tree::Tree;
use crate::config::{SearchConfig, SearchKind};
use crate::evaluator::{Estimate, Inference};
use crate::formulas::{self, Edge};
use crate::play_config::PlayConfig;
use crate::simd::simd_level;

/// What a finished search recommends.
#[derive(Clone, Copy, Debug)]
pub struct BestMove {
    /// The move that the search rates highest.
    pub mv: Move,
    /// For the mover, if they play `mv`.
    pub estimate: Estimate,
    /// Whether the estimate is exact.
    pub proven: bool,
}

/// One search at a time, with memory that is reused.
pub struct Mcts<G: Game> {
    config: SearchConfig,
    pub(super) tree: Tree<G>,
    gumbel: Gumbel,
    /// Present in self-play, where the root gets noise.
    noise: Option<Stream>,
    simulations: u32,
    level: Level,
}

impl<G: Game> Mcts<G> {
    pub fn new(game: &G, config: SearchConfig) -> Self {
        Self {
            config,
            tree: Tree::new(config, formulas::stone_value(game, config.margin_weight)),
            gumbel: Gumbel::new(&config),
            noise: None,
            simulations: 0,
            level: simd_level(),
        }
    }

    /// A player's search. It has no policy to teach, so it spends no visit on a proven move of the
    /// root.
    pub fn for_play(game: &G, config: PlayConfig) -> Self {
        let mut search = Self::new(game, config.into());
        search.tree.root_skips_proven = true;
        search
    }

    /// Forgets the last search. The next leaf is the root, which must be unfinished.
    pub fn begin(&mut self, noise: Option<Stream>) {
        self.tree.clear();
        (self.noise, self.simulations) = (noise, 0);
    }

    /// Begins at the position that `mv` makes of the last root, with what is known of it already.
    pub fn begin_after(&mut self, mv: Move, noise: Option<Stream>) {
        if !self.config.reuse {
            return self.begin(noise);
        }
        dispatch!(self.level, simd => self.tree.keep_subtree(simd, mv));
        (self.noise, self.simulations) = (noise, 0);
        if !self.tree.is_empty() {
            self.prepare_root();
        }
    }

    /// Sets how many simulations each later search has.
    pub fn set_simulations(&mut self, simulations: u32) {
        self.config.simulations = simulations;
    }

    /// Simulations since the search began, those that reached a known result included.
    pub fn simulations(&self) -> u32 {
        self.simulations
    }

    /// The memory that the tree fills.
    pub fn bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// Descends to a leaf that needs evaluating and leaves `position` there, until
    /// [`expand`](Self::expand). Returns false, with `position` at the root, once the search is
    /// over.
    pub fn next_leaf(&mut self, position: &mut Position<G>) -> bool {
        if self.tree.is_empty() {
            return true;
        }
        while self.simulations < self.config.simulations && self.tree.proof().is_none() {
            self.simulations += 1;
            // `dispatch!` enables the processor's instructions only in code that is inlined into
            // it.
            if dispatch!(self.level, simd => self.tree.simulate(simd, position, &mut self.gumbel)) {
                return true;
            }
        }
        false
    }

    /// Takes the evaluation of the last leaf, and returns `position` to the root.
    pub fn expand(&mut self, position: &mut Position<G>, inference: Inference<'_>) {
        let is_root = self.tree.is_empty();
        let Self { tree, gumbel, .. } = self;
        dispatch!(self.level, simd => tree.expand(simd, position, inference, gumbel));
        if is_root {
            self.prepare_root();
        }
    }

    fn prepare_root(&mut self) {
        match (self.config.kind, &mut self.noise) {
            (SearchKind::Gumbel, noise) => self.gumbel.begin(self.tree.root(), noise.as_mut()),
            (SearchKind::Puct, Some(noise)) => {
                puct::add_noise(self.tree.root_priors_mut().collect(), self.config.noise, noise);
            }
            (SearchKind::Puct, None) => {}
        }
    }

    fn root_sigma(&self) -> Sigma {
        dispatch!(self.level, simd => self.gumbel.sigma(simd, self.tree.root()))
    }

    /// The answer of a search that was made [`for_play`](Self::for_play).
    pub fn move_to_play(&self) -> BestMove {
        let root = self.tree.root();
        self.recommend(formulas::best_move(root.edges(), root.stone_value))
    }

    fn recommend(&self, Edge { mv, proven, visits, estimate, .. }: Edge) -> BestMove {
        let estimate = if visits > 0.0 { estimate } else { self.tree.root().estimate };
        BestMove { mv, estimate, proven }
    }

    /// Self-play's best move. It is a proven win if there is one, and a proven loss only if all
    /// are.
    pub fn best_move(&self) -> BestMove {
        let (root, sigma) = (self.tree.root(), self.root_sigma());
        let merit = |(index, edge): (usize, Edge)| -> (i8, f32) {
            let certainty = if edge.proven { edge.estimate.value as i8 } else { 0 };
            let rating = match self.config.kind {
                _ if self.tree.proof().is_some() || certainty != 0 => root.utility(edge.estimate),
                SearchKind::Gumbel => self.gumbel.rating(root, sigma, index),
                SearchKind::Puct => puct::rating(root, edge),
            };
            (certainty, rating)
        };
        self.recommend(root.edge(argmax(root.edges().enumerate().map(merit))))
    }

    /// The move whose value the position should be taught, given the
    /// [`best_move`](Self::best_move). Gumbel's choice has noise in it, and would teach what a
    /// careless player gets.
    pub fn greedy_move(&self, best_move: BestMove) -> BestMove {
        if self.is_proven() || self.config.kind == SearchKind::Puct {
            return best_move;
        }
        let root = self.tree.root();
        let merit =
            |edge: Edge| (edge.visits > 0.0, root.utility(edge.estimate), edge.mv == best_move.mv);
        let edge = root.edge(argmax(root.edges().map(merit)));
        BestMove { mv: edge.mv, estimate: edge.estimate, proven: edge.proven }
    }

    /// The move for self-play to make, given the [`best_move`](Self::best_move).
    pub fn sample(&self, best_move: BestMove, random: &mut Stream) -> Move {
        let root = self.tree.root();
        match self.config.kind {
            SearchKind::Puct if self.tree.proof().is_none() => {
                root.edge(puct::sample(root, self.config.temperature, random)).mv
            }
            // Gumbel's noise at the root has made the best move a sample already.
            _ => best_move.mv,
        }
    }

    /// Appends the training target for the policy: a probability for each legal move.
    pub fn write_policy(&self, policy: &mut Vec<f32>) {
        let (root, sigma, start) = (self.tree.root(), self.root_sigma(), policy.len());
        policy.extend(root.edges().map(|edge| match (self.tree.proof(), self.config.kind) {
            // Among equally good moves the network keeps its own preference.
            (Some(proof), _) => f32::from(edge.proven && edge.estimate == proof) * edge.prior,
            (None, SearchKind::Gumbel) => edge.prior * libm::expf(sigma.of(root, edge)),
            (None, SearchKind::Puct) => edge.visits,
        }));
        let total: f32 = policy[start..].iter().sum();
        policy[start..].iter_mut().for_each(|weight| *weight /= total);
    }

    /// Each of the root's moves in order: its visits, and what it is worth if it has any.
    pub fn root_moves(&self) -> impl Iterator<Item = (u32, Option<Estimate>)> {
        self.tree
            .root()
            .edges()
            .map(|edge| (edge.visits as u32, (edge.visits > 0.0).then_some(edge.estimate)))
    }

    /// Whether the root's result is known, so that no simulation can add to it.
    pub fn is_proven(&self) -> bool {
        self.tree.proof().is_some()
    }

    /// The line that the search expects, after `first`.
    pub fn principal_line(&self, first: Move) -> Vec<Move> {
        self.tree.most_visited_line(first)
    }
}
