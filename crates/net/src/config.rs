//! The settings that decide a network's shape.

use cairn_core::config;
use serde::{Deserialize, Serialize};

use crate::kinds::NetKind;

pub const MAX_WIDTH: usize = 4096;
pub const MAX_DEPTH: usize = 64;

/// Where an `mlp` is told the mover's lead in score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lead {
    /// As a cell like any other. The result's outputs are the logits of a win, a draw and a loss.
    Input,
    /// At the end alone. The outputs are a sharpness, the draw's logit and an offset. A win's logit
    /// is `exp(sharpness) * (lead + margin + offset)`, and a loss's is its negative.
    Result,
    /// As a cell, and at the end as well.
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputCode {
    /// One feature for each count.
    OneHot,
    /// One feature for each "at least this many".
    Thermometer,
    /// One feature for each digit in each place, as on a counting board.
    PlaceValue,
}

config! {
    /// The network that a run begins with.
    #[serde(default)]
    pub struct NetConfig {
        /// `heaps` needs a game of heaps
        kind: NetKind = NetKind::Mlp, OneOf(NetKind::NAMES);
        /// Units in the first layer, or channels in the product
        width: usize = 512, Between(1.0, MAX_WIDTH as f64);
        /// Hidden width x width layers. Set it to 2 or so if you lower the width to the neck's or
        /// below
        depth: usize = 0, Between(0.0, MAX_DEPTH as f64);
        /// An `mlp` that is wider than this then narrows to it, in one more layer
        neck: usize = 128, Between(1.0, MAX_WIDTH as f64);
        /// Hidden neck x neck layers after that one
        neck_depth: usize = 1, Between(0.0, MAX_DEPTH as f64);
        /// Where an `mlp` is told the lead in score
        lead: Lead = Lead::Both, OneOf(&["input", "result", "both"]);
        /// How an `mlp` reads a count
        input: InputCode = InputCode::OneHot, OneOf(&["one-hot", "thermometer", "place-value"]);
        /// Counts up to this get a feature each. Larger ones share the last, beside the plain
        /// count. Not for `place-value`
        levels: u16 = 16, Between(1.0, 255.0);
        /// For `place-value`: the radix of each place from the lowest, coming round again. The
        /// Babylonian is `[10, 6]`
        radices: Vec<u16> = vec![2], Between(2.0, 255.0);
        /// An `mlp`'s second layer also gets a learned row for every two cells and their counts.
        /// This many counts are told apart; 0 is off
        pairs: u16 = 0, Between(0.0, 255.0);
        /// Whether an `mlp` also learns the margin that each move leads to. Only the loss reads it
        move_margins: bool = false, Anything;
        /// Whether models are rounded to 16 bits, which halves their files
        half: bool = false, Anything;
    }
}

impl NetConfig {
    /// Whether it narrows before its output.
    pub fn has_neck(&self) -> bool {
        self.kind.definition().narrows() && self.width > self.neck
    }
}
