//! From a player's name to the player.

use std::time::Duration;

use cairn_core::{Game, Limits, Result};
use cairn_eval::{Player, Spec};
use cairn_net::{Model, model_file};
use cairn_solve::Solver;

use crate::builtin::builtin_model;

/// What an engine is given for each move, unless the user says otherwise.
pub const ENGINE_TIME: Duration = Duration::from_millis(200);

/// The player that the command would make of `spec`: `random`, `minimax:6`, `alphabeta:8`,
/// `mcts:400`, `perfect`, `level:3`, `builtin@100`, a model's path with `@100` or `@50ms`, or `uci:COMMAND`.
///
/// A `uci:` spec runs its command, so do not pass text that you do not trust.
pub fn load_player<G: Game>(solver: &Solver<G>, spec: &str) -> Result<Player<G>> {
    load(solver, spec, Limits::time(ENGINE_TIME))
}

pub fn load<G: Game>(solver: &Solver<G>, spec: &str, engine_limits: Limits) -> Result<Player<G>> {
    let game = solver.game();
    let player = match spec.parse()? {
        Spec::Random => Player::random(game),
        Spec::Minimax(limits) => Player::minimax(game, limits),
        Spec::AlphaBeta(limits) => Player::alpha_beta(game, limits),
        Spec::Rollouts(limits) => Player::rollouts(game, limits),
        Spec::Perfect => Player::perfect(solver),
        Spec::Builtin(strength) => Player::model_at(game, &builtin_model(game)?, strength)?,
        Spec::Model(path, strength) => {
            let path = model_file(&path)?;
            let model = Model::load(&path)?;
            Player::model_at(game, &model, strength)
                .map_err(|error| error.within(path.display()))?
        }
        Spec::Engine(command) => Player::engine(game, &command, engine_limits)?,
    };
    Ok(player.named(spec.trim()))
}
