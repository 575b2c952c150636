//! The settings of tree search in self-play.

use cairn_core::config;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    Gumbel,
    Puct,
}

pub const MAX_SELFPLAY_SIMULATIONS: u32 = 100_000;

config! {
    /// Search in self-play.
    #[derive(Copy)]
    pub struct SearchConfig {
        /// How moves are selected
        kind: SearchKind = SearchKind::Gumbel, OneOf(&["gumbel", "puct"]);
        /// New simulations for each move
        simulations: u32 = 12, Between(1.0, MAX_SELFPLAY_SIMULATIONS as f64);

        /// Whether a search begins with what the last one found below the move played
        reuse: bool = true, Anything;
        /// Whether exact results are carried up the tree, as in MCTS-Solver
        mcts_solver: bool = true, Anything;
        /// A node's value: 0 is the mean of all its visits, and 1 tends to its best move's
        mixmax: f32 = 0.7, Between(0.0, 1.0);
        /// The policy's logits are divided by this
        policy_temperature: f32 = 1.7, Between(0.1, 100.0);
        /// What a margin of half the stones is worth, where a win is worth 1
        margin_weight: f32 = 1.0, Between(0.0, 100.0);
        /// Gumbel: root moves that enter sequential halving
        considered: usize = 16, Between(1.0, 65_536.0);
        /// Gumbel: the paper's `c_scale`
        value_scale: f32 = 0.1, Between(0.0, 100.0);
        /// Gumbel: a node's values are rescaled by their spread, or by this if it is greater. 0 is
        /// mctx's rule
        value_floor: f32 = 0.5, Between(0.0, 100.0);
        /// PUCT: the exploration constant
        cpuct: f32 = 1.5, Between(0.0, 100.0);
        /// PUCT: the share of Dirichlet noise in the root's priors
        noise: f32 = 0.25, Between(0.0, 1.0);
        /// PUCT: moves are drawn by visits to the power of one over this
        temperature: f32 = 1.0, Between(0.0, 1e6);
    }
}
