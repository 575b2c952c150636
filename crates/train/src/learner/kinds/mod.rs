//! Each kind of network in burn, with its shortcut for the processor.

mod heaps;
mod mlp;

use cairn_core::Layout;
use cairn_net::{Architecture, NetKind};

use super::graph::Graph;

pub fn graph(architecture: &Architecture, layout: &Layout) -> Box<dyn Graph> {
    match architecture.net.kind {
        NetKind::Mlp => Box::new(mlp::Mlp::new(architecture)),
        NetKind::Heaps => Box::new(heaps::Heaps::new(architecture, layout)),
    }
}
