//! The calls about one position.

use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Limits, Result, Seat};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::erased::{AnyGame, AnyPlayer, AnyPosition};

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
    /// One of the run's checkpoints, or else its newest model.
    iteration: Option<u64>,
    level: u32,
    seed: u64,
    players: [String; 2],
    resigned: Option<Seat>,
}

impl Page {
    /// The game, the whole line, the position that is shown, and the games that a record has besides.
    fn locate(&self, query: &Query) -> Result<(Arc<dyn AnyGame>, [AnyPosition; 2], usize)> {
        let game = self.game(&query.game)?;
        let (line, others) = game.read(&query.position)?;
        let shown = game.rewind(&line, query.plies.unwrap_or(usize::MAX))?;
        let positions = match &query.mv {
            Some(mv) => {
                let next = game.play(&shown, mv)?;
                [next.clone(), next]
            }
            None => [line, shown],
        };
        Ok((game, positions, others))
    }

    fn player(
        &self,
        game: &dyn AnyGame,
        query: &Query,
        strength: String,
        rollouts: u32,
    ) -> Result<AnyPlayer> {
        let model = match query.model.as_str() {
            "" => return Ok(AnyPlayer::Rollouts(Limits::simulations(rollouts))),
            "builtin" => game.builtin()?,
            run => self.folders.model(run, query.iteration)?,
        };
        Ok(AnyPlayer::Model(Arc::new(model), strength))
    }

    pub(super) fn models(&self, query: &Query) -> Result<Value> {
        let game = self.game(&query.game)?;
        Ok(
            json!({ "game": game.id(), "builtin": game.builtin().is_ok(), "runs": self.folders.of_game(&game.id()) }),
        )
    }

    pub(super) fn position(&self, query: &Query) -> Result<Value> {
        let (game, [line, shown], others) = self.locate(query)?;
        let frames = if query.mv.is_some() { game.sowing(&shown)? } else { Vec::new() };
        Ok(
            json!({ "line": game.view(&line)?.history, "steps": game.steps(&line)?, "view": game.view(&shown)?, "board": game.board(&shown, true)?, "frames": frames, "others": others }),
        )
    }

    pub(super) fn analyse(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, [_, position], _) = self.locate(query)?;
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
        let (game, [_, position], _) = self.locate(query)?;
        Ok(json!(game.solve(&position, true, &Limits::time(SOLVE_TIME).and(limits))?))
    }

    pub(super) fn reply(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, [_, position], _) = self.locate(query)?;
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
        let (game, [line, _], _) = self.locate(query)?;
        let (text, extension) =
            game.record(&line, query.players.each_ref().map(String::as_str), query.resigned)?;
        Ok(json!({ "text": text, "extension": extension }))
    }

    /// What the network alone makes of the position, at each of a run's checkpoints.
    pub(super) fn opinions(&self, query: &Query, limits: &Limits) -> Result<Value> {
        let (game, [_, position], _) = self.locate(query)?;
        let opinion = |iteration: u64| -> Option<Value> {
            let model = self
                .folders
                .model(&query.model, Some(iteration))
                .ok()
                .filter(|_| !limits.is_stopped())?;
            let analysis = game
                .search(
                    &AnyPlayer::Model(Arc::new(model), String::from("0")),
                    &position,
                    true,
                    1,
                    limits,
                )
                .ok()?;
            Some(json!({ "iteration": iteration, "analysis": analysis }))
        };
        Ok(self.folders.checkpoints(&query.model)?.into_iter().filter_map(opinion).collect())
    }
}
