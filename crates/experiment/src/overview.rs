//! Where a run stands, how strong it is, and what more training would bring.

use std::path::Path;

use cairn_core::{Game, Limits, Result};
use cairn_eval::{Arena, Player};
use cairn_games::AnyGame;
use cairn_models::builtin_model;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_report::{Forecast, Rating};
use cairn_run::EvaluationConfig;
use cairn_solve::Solver;
use cairn_stats::Interval;
use cairn_train::{RunFolder, Status};
use serde::Serialize;

/// A run's [`Status`] with its rating and its forecast. `status --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// What its logs say.
    #[serde(flatten)]
    pub status: Status,
    /// Against the shipped model if there is one, and else against a baseline in its logs.
    pub rating: Option<Rating>,
    /// Absent while the run is too short to tell.
    pub forecast: Option<Forecast>,
    /// Why there is no rating against the shipped model, if its match failed.
    pub rating_failure: Option<String>,
}

impl Overview {
    /// Reads a run's folder without disturbing its trainer, and plays `pairs` openings against the
    /// shipped model. By default they are as many as in the run's own matches, up to 50.
    pub fn read(folder: impl AsRef<Path>, pairs: Option<usize>) -> Result<Self> {
        let folder = folder.as_ref();
        let status = Status::read(folder)?;
        let (forecast, logged) = Forecast::read_with_rating(folder)?;
        let (rating, rating_failure) = match against_shipped(folder, pairs) {
            Ok(played) => (played.or(logged), None),
            Err(error) => (logged, Some(error.to_string())),
        };
        Ok(Self { status, rating, forecast, rating_failure })
    }
}

/// The match is played now, and not logged, since the shipped model changes between releases and
/// would cost a short run much of its time.
fn against_shipped(folder: &Path, pairs: Option<usize>) -> Result<Option<Rating>> {
    let Some(config) = RunFolder::config_in(folder)? else { return Ok(None) };
    let (own, usual) = (config.evaluation, EvaluationConfig::default());
    let pairs =
        pairs.unwrap_or(if own.pairs == 0 { usual.pairs } else { own.pairs.min(usual.pairs) });
    // A user's own game has no shipped model.
    let Ok(game) = config.game.parse::<AnyGame>() else { return Ok(None) };
    if pairs == 0 || !folder.join(NEWEST_MODEL).exists() {
        return Ok(None);
    }
    let Ok(shipped) = builtin_model(&game) else { return Ok(None) };
    let simulations = own.simulations.min(usual.simulations);
    let elo = rate(&game, [&Model::load(folder)?, &shipped], simulations, pairs)?;
    Ok(Some(Rating::new(format!("builtin@{simulations}"), simulations, elo)))
}

/// The first model's rating, with the second's at 0.
fn rate<G: Game>(
    game: &G,
    models: [&Model; 2],
    simulations: u32,
    pairs: usize,
) -> Result<Interval> {
    let mut arena = Arena::new(&Solver::new(game)).pairs(pairs);
    for model in models {
        arena = arena.player(Player::model(game, model, Limits::simulations(simulations))?);
    }
    let first = &arena.run()?.players[0];
    Ok(Interval { value: first.elo, low: first.elo_low, high: first.elo_high })
}
