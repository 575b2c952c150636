//! From a player's name to the player.

use std::time::Duration;

use cairn_core::{Game, Limits, Result, require};
use cairn_models::builtin_model;
use cairn_net::{Model, model_file};
use cairn_run::saved_models;
use cairn_solve::Solver;

use crate::player::Player;
use crate::spec::Spec;

/// What an engine is given for each move, unless the user says otherwise.
const ENGINE_TIME: Duration = Duration::from_millis(200);

/// The player that the command would make of `spec`: `random`, `minimax:6`, `alphabeta:8`,
/// `mcts:400`, `perfect`, `level:3`, `builtin@100`, a model's path with `@100` or `@50ms`, or
/// `uci:COMMAND`.
///
/// A `uci:` spec runs its command, so do not pass text that you do not trust.
pub fn load_player<G: Game>(solver: &Solver<G>, spec: &str) -> Result<Player<G>> {
    load(solver, spec, Limits::time(ENGINE_TIME))
}

/// The players of `specs`. `engine` is what a `uci:` player gets for each move, if the user set
/// that.
pub fn load_players<G: Game>(
    solver: &Solver<G>,
    specs: &[String],
    engine: Option<Limits>,
) -> Result<Vec<Player<G>>> {
    let mut players = Vec::new();
    for spec in specs {
        players.push(load(solver, spec, engine.clone().unwrap_or(Limits::time(ENGINE_TIME)))?);
    }
    require!(
        engine.is_none() || players.iter().any(Player::is_engine),
        "an engine's time or depth has no effect without a uci: player; \
         other players name their own effort, as in minimax:6 or builtin@50ms"
    );
    Ok(players)
}

/// A spec for each model in a `checkpoints` folder; any other spec as it is.
pub fn expand_checkpoints(spec: &str) -> Vec<String> {
    let Ok(Spec::Model(folder, _)) = spec.parse() else { return vec![spec.to_owned()] };
    let limits = spec.trim().strip_prefix(&*folder.to_string_lossy()).unwrap_or_default();
    let models: Vec<String> =
        saved_models(&folder).iter().map(|path| format!("{}{limits}", path.display())).collect();
    if models.is_empty() { vec![spec.to_owned()] } else { models }
}

fn load<G: Game>(solver: &Solver<G>, spec: &str, engine_limits: Limits) -> Result<Player<G>> {
    let game = solver.game();
    let player = match spec.parse()? {
        Spec::Random => Player::random(game),
        Spec::Minimax(limits) => Player::minimax(game, limits),
        Spec::AlphaBeta(limits) => Player::alpha_beta(game, limits),
        Spec::Rollouts(limits) => Player::rollouts(game, limits),
        Spec::Perfect => Player::perfect(solver),
        Spec::Builtin(strength) => Player::model_with(solver, &builtin_model(game)?, strength)?,
        Spec::Model(path, strength) => {
            let path = model_file(&path)?;
            let model = Model::load(&path)?;
            Player::model_with(solver, &model, strength)
                .map_err(|error| error.within(path.display()))?
        }
        Spec::Engine(command) => Player::engine(game, &command, engine_limits)?,
    };
    Ok(player.named(spec.trim()))
}
