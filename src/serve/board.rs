//! The calls about one position.

use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Limits, Result, Seat};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::erased::{AnyGame, AnyPlayer, AnyPosition, Reading};

const SIMULATIONS: u32 = 4000;
/// The most that a search and the solver spend on one position.
const SEARCH_TIME: Duration = Duration::from_secs(2);
const SOLVE_TIME: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    game: String,
    /// A position, with or without moves after it, or a record.
    position: String,
    /// Go back to this many moves, and then play this one.
    plies: Option<usize>,
    #[serde(rename = "move")]
    mv: Option<String>,
    /// A run's name, `builtin`, or nothing for a search with no network.
    model: String,
    /// The run's network after this iteration, or else its newest model.
    iteration: Option<u64>,
    level: u32,
    seed: u64,
    players: [String; 2],
    resigned: Option<Seat>,
}

impl Page {
    /// The game, the whole line, and the position that is shown.
    fn locate(&self, query: &Query) -> Result<(Arc<dyn AnyGame>, Reading, AnyPosition)> {
        let game = self.game(&query.game)?;
        let mut line = game.read(&query.position)?;
        let mut shown = game.rewind(&line.position, query.plies.unwrap_or(usize::MAX))?;
        if let Some(mv) = &query.mv {
            shown = game.play(&shown, mv)?;
            line = Reading { position: shown.clone(), result: None, others: 0 };
        }
        Ok((game, line, shown))
    }

    fn player(
        &self,
        game: &dyn AnyGame,
        query: &Query,
        strength: String,
        rollouts: u32,
    ) -> Result<AnyPlayer> {
        let model = match (query.model.as_str(), query.iteration) {
            ("", _) => return Ok(AnyPlayer::Rollouts(Limits::simulations(rollouts))),
            ("builtin", _) => self.models.shipped(game)?,
            (run, None) => self.models.newest(&self.folders.run(run)?)?,
            (run, Some(iteration)) => self.models.after(&self.folders.run(run)?, iteration)?,
        };
        Ok(AnyPlayer::Model(model, strength))
    }

    /// The models that there are for a game.
    pub(super) fn models(&self, query: &Query) -> Result<Value> {
        let game = self.game(&query.game)?;
        Ok(json!({
            "game": game.id(),
            "builtin": self.models.shipped(game.as_ref()).is_ok(),
            "runs": self.folders.of_game(&game.id()),
        }))
    }

    pub(super) fn position(&self, query: &Query) -> Result<Value> {
        let (game, line, shown) = self.locate(query)?;
        let frames = if query.mv.is_some() { game.sowing(&shown)? } else { Vec::new() };
        Ok(json!({
            "line": game.view(&line.position)?.history,
            "steps": game.steps(&line.position)?,
            "result": line.result,
            "others": line.others,
            "view": game.view(&shown)?,
            "board": game.board(&shown, true)?,
            "frames": frames,
        }))
    }

    pub(super) fn analyse(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, _, position) = self.locate(query)?;
        let player = self.player(game.as_ref(), query, SIMULATIONS.to_string(), SIMULATIONS)?;
        Ok(json!(game.search(
            &player,
            &position,
            true,
            1,
            &Limits::time(SEARCH_TIME).and(limits)
        )?))
    }

    pub(super) fn solve(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, _, position) = self.locate(query)?;
        Ok(json!(game.solve(&position, true, &Limits::time(SOLVE_TIME).and(limits))?))
    }

    pub(super) fn reply(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, _, position) = self.locate(query)?;
        let player = self.player(
            game.as_ref(),
            query,
            format!("level{}", query.level),
            4u32.pow(query.level.clamp(1, 8)) / 2,
        )?;

        Ok(json!(game.search(
            &player,
            &position,
            false,
            query.seed,
            &Limits::time(SEARCH_TIME).and(limits)
        )?))
    }

    pub(super) fn record(&self, query: &Query) -> Result<Value> {
        let (game, line, _) = self.locate(query)?;
        let (text, extension) = game.record(
            &line.position,
            query.players.each_ref().map(String::as_str),
            query.resigned,
        )?;
        Ok(json!({ "text": text, "extension": extension }))
    }
}
