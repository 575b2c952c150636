//! What can be asked of a game of any type.

use cairn_core::{Limits, Result, Seat};
use cairn_eval::{Analysis, Evaluation, ExploitResult, Tournament};
use cairn_net::Model;
use cairn_solve::Solution;

#[cfg(feature = "train")]
use super::any_learning::Learning;
use super::values::{AnyPlayer, AnyPosition, Arrays, Contest, Positions, Reading, Step, View};

pub trait AnyGame: Send + Sync {
    fn id(&self) -> String;
    /// The number of cells in an encoded position, and of moves in a policy.
    fn shape(&self) -> [usize; 2];
    fn builtin(&self) -> Result<Model>;

    /// Reads a position, moves from the start, or both. No text is the start.
    fn position(&self, text: &str) -> Result<AnyPosition>;
    /// Reads a position or a record.
    fn read(&self, text: &str) -> Result<Reading>;
    fn play(&self, position: &AnyPosition, mv: &str) -> Result<AnyPosition>;
    /// The position after only its first `plies` moves.
    fn rewind(&self, position: &AnyPosition, plies: usize) -> Result<AnyPosition>;
    fn view(&self, position: &AnyPosition) -> Result<View>;
    fn steps(&self, position: &AnyPosition) -> Result<Vec<Step>>;
    /// As HTML, with buttons for the legal moves or without.
    fn board(&self, position: &AnyPosition, with_moves: bool) -> Result<String>;
    /// The board at each step of the last move's sowing.
    fn sowing(&self, position: &AnyPosition) -> Result<Vec<String>>;
    /// The text of a record, and its file's ending.
    fn record(
        &self,
        position: &AnyPosition,
        players: [&str; 2],
        resigned: Option<Seat>,
    ) -> Result<(String, &'static str)>;

    /// The positions as a network sees them and, with a model, what it makes of them.
    fn arrays(&self, positions: &[AnyPosition], model: Option<&Model>) -> Result<Arrays>;
    fn search(
        &self,
        player: &AnyPlayer,
        position: &AnyPosition,
        with_moves: bool,
        seed: u64,
        limits: &Limits,
    ) -> Result<Analysis>;
    fn solve(&self, position: &AnyPosition, with_moves: bool, limits: &Limits) -> Result<Solution>;
    fn evaluate(
        &self,
        player: &AnyPlayer,
        positions: &Positions,
        limits: &Limits,
    ) -> Result<Evaluation>;
    /// Each position, with its arrays: the policy holds each move's exact margin.
    fn solved(&self, positions: &Positions, limits: &Limits) -> Result<(Vec<AnyPosition>, Arrays)>;
    fn exploit(&self, player: &AnyPlayer, seat: Seat, limits: &Limits) -> Result<ExploitResult>;
    fn arena(&self, contest: &Contest) -> Result<Tournament>;

    #[cfg(feature = "train")]
    fn learning(&self) -> &dyn Learning;
}
