//! The settings of tree search, in self-play and in play.

use cairn_core::config;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    Gumbel,
    Puct,
}

config! {
    /// Search in self-play.
    #[derive(Copy)]
    pub struct SearchConfig {
        /// How moves are selected
        kind: SearchKind = SearchKind::Gumbel, OneOf(&["gumbel", "puct"]);
        /// New simulations for each move
        simulations: u32 = 12, Between(1.0, 1e5);
        /// Evaluations that each group of games remembers, within 64 MB; 0 is off. It changes no result
        cache: usize = 0, Between(0.0, 1e8);
        /// Whether a search begins with what the last one found below the move played
        reuse: bool = true, Anything;
        /// Whether exact results are carried up the tree
        proofs: bool = true, Anything;
        /// A node's value: 0 is the mean of all its visits, and 1 tends to its best move's
        greed: f32 = 0.7, Between(0.0, 1.0);
        /// The policy's logits are divided by this
        softening: f32 = 1.7, Between(0.1, 100.0);
        /// What a margin of half the stones is worth, where a win is worth 1
        margin_weight: f32 = 1.0, Between(0.0, 100.0);
        /// Gumbel: root moves that enter sequential halving
        considered: usize = 16, Between(1.0, 65_536.0);
        /// Gumbel: the paper's `c_scale`
        value_scale: f32 = 0.1, Between(0.0, 100.0);
        /// Gumbel: a node's values are rescaled by their spread, or by this if it is greater. 0 is
        /// mctx's rule
        value_floor: f32 = 0.5, Between(0.0, 100.0);
        /// PUCT: the exploration constant, `cpuct`
        cpuct as "exploration": f32 = 1.5, Between(0.0, 100.0);
        /// PUCT: the share of Dirichlet noise in the root's priors
        noise: f32 = 0.25, Between(0.0, 1.0);
        /// PUCT: moves are drawn by visits to the power of one over this
        temperature: f32 = 1.0, Between(0.0, 1e6);
    }
}

/// Search outside self-play: PUCT without noise, which can stop at any moment, as a clock needs.
///
/// The fields mean what they do in [`SearchConfig`]. No value comes from its defaults, so tuning
/// self-play leaves every player as it is.
#[derive(Clone, Copy, Debug)]
pub struct PlayConfig {
    pub cpuct: f32,
    pub greed: f32,
    pub softening: f32,
    pub margin_weight: f32,
}

impl PlayConfig {
    pub const MODEL: Self = Self { cpuct: 1.2, greed: 0.7, softening: 1.7, margin_weight: 1.0 };
    /// One random game is too noisy to be greedy about.
    pub const ROLLOUTS: Self = Self { cpuct: 3.0, greed: 0.0, softening: 1.7, margin_weight: 1.0 };
}

impl From<PlayConfig> for SearchConfig {
    fn from(PlayConfig { cpuct, greed, softening, margin_weight }: PlayConfig) -> Self {
        Self {
            kind: SearchKind::Puct,
            simulations: 0,
            cache: 0,
            reuse: false,
            proofs: true,
            greed,
            softening,
            margin_weight,
            considered: 1,
            value_scale: 0.0,
            value_floor: 0.0,
            cpuct,
            noise: 0.0,
            temperature: 0.0,
        }
    }
}
