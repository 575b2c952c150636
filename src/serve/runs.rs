//! The calls about runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cairn_core::{Limits, Result, require};
use cairn_eval::has_shipped_set;
use cairn_report::Report;
use cairn_train::Status;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::erased::{AnyPlayer, Positions};

const MAX_COMPARED: usize = 12;
/// The positions that are solved to find mistakes, what each may take, and the mistakes shown.
const TESTED: usize = 300;
const SOLVE_TIME: Duration = Duration::from_secs(2);
const MISTAKES: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    runs: Vec<String>,
    x: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OneRun {
    run: String,
}

impl Page {
    pub(super) fn runs(&self) -> Value {
        let describe = |name: String| match self.folders.run(&name).and_then(Status::read) {
            Ok(status) => json!({ "name": name, "status": status }),
            Err(error) => json!({ "name": name, "error": error.to_string() }),
        };
        self.folders.runs().into_keys().map(describe).collect()
    }

    pub(super) fn charts(&self, Comparison { runs, x }: &Comparison) -> Result<Value> {
        require!(runs.len() <= MAX_COMPARED, "at most {MAX_COMPARED} runs are compared at once");
        let folders: Vec<PathBuf> =
            runs.iter().map(|name| self.folders.run(name)).collect::<Result<_>>()?;
        Ok(json!(Report::new(folders).x(x.parse()?).charts()?))
    }

    /// The worst mistakes of a run's newest network, alone.
    pub(super) fn mistakes(&self, OneRun { run }: &OneRun, limits: &Limits) -> Result<Value> {
        let model = Arc::new(self.folders.model(run, None)?);
        let game = self.game(model.game())?;
        let positions = Positions {
            count: (!has_shipped_set(&game.id())).then_some(TESTED),
            seed: 1,
            ..Positions::default()
        };
        let evaluation = game.evaluate(
            &AnyPlayer::Model(model, String::from("0")),
            &positions,
            &Limits::time(SOLVE_TIME).and(limits),
        )?;
        let mistakes = &evaluation.mistakes[..evaluation.mistakes.len().min(MISTAKES)];
        Ok(json!({ "game": game.id(), "summary": evaluation.overall, "mistakes": mistakes }))
    }
}
