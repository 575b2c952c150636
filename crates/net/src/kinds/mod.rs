//! The kinds of network. Each is a front of its own, then the layers that all of them have.
//!
//! A new kind is a module that is listed here, and another in the learner's `kinds`.

pub mod heaps;
pub mod mlp;

use cairn_core::{Layout, Result};
use serde::{Deserialize, Serialize};

use crate::architecture::{Architecture, Parameter};
use crate::kernel::Forward;
use crate::model::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetKind {
    /// A residual multilayer perceptron over the cells.
    Mlp,
    /// A learned vector for each heap size, multiplied together over the heaps.
    Heaps,
}

impl NetKind {
    pub(crate) const NAMES: &[&str] = &["mlp", "heaps"];

    pub(crate) fn definition(self) -> &'static dyn Definition {
        match self {
            Self::Mlp => &mlp::Mlp,
            Self::Heaps => &heaps::Heaps,
        }
    }
}

/// What is particular to a kind of network. `game` is always a game's id.
pub(crate) trait Definition {
    /// Its matrices, in the order that files and checkpoints hold them.
    fn parameters(&self, architecture: &Architecture) -> Vec<Parameter>;

    /// The numbers that its front reads for one position.
    fn inputs(&self, architecture: &Architecture) -> usize;

    /// Whether its layers narrow to `net.neck`.
    fn narrows(&self) -> bool;

    /// Its forward pass, for a layout that it fits.
    fn pack(&self, model: &Model, layout: &Layout) -> Box<dyn Forward>;

    /// Refuses a game that it cannot be made for.
    fn check_game(&self, _game: &str, _layout: &Layout) -> Result<()> {
        Ok(())
    }

    /// Refuses sizes that its front should allocate nothing for.
    fn check_size(&self, _architecture: &Architecture) -> Result<()> {
        Ok(())
    }

    /// Refuses growth that would change what its front computes.
    fn check_growth(&self, _smaller: &Architecture, _larger: &Architecture) -> Result<()> {
        Ok(())
    }

    /// Whether its weights mean the same in any game with this layout.
    fn transfers(&self, _architecture: &Architecture, _layout: &Layout) -> bool {
        false
    }

    /// Refuses a game that it transfers to, but has too few weights for.
    fn check_transfer(&self, _model: &Model, _game: &str, _layout: &Layout) -> Result<()> {
        Ok(())
    }

    /// Whether it can read every position of a game that it may not play.
    fn can_advise(&self, _model: &Model, _game: &str, _layout: &Layout) -> bool {
        false
    }
}
