//! What passes in and out of an erased game.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use cairn_core::{Error, Game, Limits, Position, Result, Seat, Stop};
use cairn_net::Model;
use serde::Serialize;

/// A [`Position`] of some game.
#[derive(Clone)]
pub struct AnyPosition(Arc<dyn Any + Send + Sync>);

impl AnyPosition {
    pub(super) fn new<G: Game>(position: Position<G>) -> Self {
        Self(Arc::new(position))
    }

    /// The caller vouches that a game of the same type is the same game.
    pub(super) fn of<G: Game>(&self) -> Result<&Position<G>> {
        self.0.downcast_ref().ok_or_else(|| Error::input("the position belongs to another game"))
    }
}

type Choose = dyn Fn(Vec<AnyPosition>) -> Result<Vec<String>> + Send + Sync;

#[derive(Clone)]
pub enum AnyPlayer {
    /// As the command reads it. It may name a file or a program.
    Spec(String),
    /// With what follows the `@` of a spec.
    Model(Arc<Model>, String),
    Rollouts(Limits),
    /// With its name.
    Function(String, Arc<Choose>),
}

/// A position as plain values.
#[derive(Serialize)]
pub struct View {
    /// In the game's notation.
    pub text: String,
    /// With its history, as [`AnyGame::position`](super::AnyGame::position) reads it.
    pub history: String,
    pub plies: usize,
    pub mover: Seat,
    /// The legal moves, and each one's column in a policy.
    pub moves: Vec<String>,
    pub columns: Vec<usize>,
    /// `first`, `second` or `draw`, once the game is over.
    pub winner: Option<&'static str>,
    pub cause: Option<String>,
    pub score: Option<[f32; 2]>,
}

/// A position, or the first game of a record.
pub struct Reading {
    pub position: AnyPosition,
    /// As the record gives it, which tells of a resignation too.
    pub result: Option<String>,
    /// How many more games the text has.
    pub others: usize,
}

/// One move of a game.
#[derive(Serialize)]
pub struct Step {
    pub number: usize,
    pub mover: Seat,
    /// As the game's records write it.
    pub written: String,
}

/// A row for each position. Values and margins are the mover's.
#[derive(Default)]
pub struct Arrays {
    pub cells: Vec<i16>,
    pub legal: Vec<u8>,
    pub policy: Vec<f32>,
    pub value: Vec<f32>,
    pub draw: Vec<f32>,
    pub margin: Vec<f32>,
}

/// The positions to test on: those given, or else drawn.
#[derive(Default)]
pub struct Positions {
    pub given: Option<Vec<AnyPosition>>,
    pub count: Option<usize>,
    pub stones: Option<u32>,
    pub seed: u64,
}

pub struct Contest {
    /// Each with its name, unless it keeps its own.
    pub players: Vec<(Option<String>, AnyPlayer)>,
    pub pairs: usize,
    pub seed: u64,
    pub folder: Option<PathBuf>,
    pub stop: Stop,
}
