//! Self-play reinforcement learning for stone games, measured against perfect play.
//!
//! The library holds the rules, behind the [`Game`](game::Game) trait, and the command line, in
//! [`cli`]. `docs/architecture.md` maps the rest.
//!
//! ```
//! use cairn::game::Game;
//! use cairn::games::Kalah;
//!
//! let game: Kalah = "kalah:6x4".parse()?;
//! let mut moves = Vec::new();
//! game.legal_moves(&game.start(), &mut moves);
//! let next = game.play(&game.start(), moves[2]);
//! // The last stone fell in South's store, so South moves again.
//! assert_eq!(game.format_position(&next), "4-4-0-5-5-5-4-4-4-4-4-4-1-0-S");
//! # Ok::<(), cairn::Error>(())
//! ```

// Fuzzing leaves the commands out, which saves most of the build.
#![cfg_attr(fuzzing, allow(dead_code, unused_imports))]

// A module imports only from the groups above its own.
mod budget;
mod duration;
mod error;
mod exp;
mod files;
mod sealed;
mod seed;
mod table;
mod wording;

pub mod game;
mod stats;

mod evaluator;
mod oracle;

pub mod games;
mod minimax;
mod net;
mod prover;
mod search;

mod player;
mod records;
mod replay;

mod arena;
mod optimum;
mod selfplay;

mod run;

mod cluster;

mod report;
mod train;

#[cfg(not(fuzzing))]
pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
#[cfg(test)]
mod testing;
#[cfg(not(fuzzing))]
#[doc(hidden)]
pub mod workloads;

pub use error::{Error, Result};
