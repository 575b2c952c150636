//! A player as plain data, which can be sent to another machine.

use serde::{Deserialize, Serialize};

use super::Effort;
use crate::net::Model;

/// Every player but an outside engine. None names a file or a command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Recipe {
    Random,
    Minimax(Effort),
    Rollouts(Effort),
    Perfect,
    Network(Box<Model>, Effort),
}
