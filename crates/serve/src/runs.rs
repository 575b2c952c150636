//! The calls about runs.

use cairn_core::{Limits, Result, require};
use cairn_report::{Panel, Run};
use cairn_train::Status;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::models::has_model;
use crate::page::Page;

const MAX_COMPARED: usize = 12;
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
    pub(crate) fn runs(&self) -> Value {
        let describe = |name: &str| -> Result<Value> {
            let folder = self.folders.run(name)?;
            let status = Status::read(&folder)?;
            Ok(json!({ "name": name, "status": status, "has_model": has_model(&folder) }))
        };
        let mut runs = Vec::new();
        for name in self.folders.runs().into_keys() {
            runs.push(match describe(&name) {
                Ok(run) => run,
                Err(error) => json!({ "name": name, "error": error.to_string() }),
            });
        }
        Value::Array(runs)
    }

    pub(crate) fn iterations(&self, OneRun { run }: &OneRun) -> Result<Value> {
        Ok(json!(self.models.iterations(&self.folders.run(run)?)?))
    }

    pub(crate) fn charts(&self, Comparison { runs, x }: &Comparison) -> Result<Value> {
        require!(runs.len() <= MAX_COMPARED, "at most {MAX_COMPARED} runs are compared at once");
        let read = |name: &String| Run::read(&self.folders.run(name)?, name.clone());
        let runs: Vec<Run> = runs.iter().map(read).collect::<Result<_>>()?;
        let Panel { title, remarks, charts } = Panel::new(&runs, x.parse()?)?;
        Ok(json!({ "title": title, "remarks": remarks, "charts": charts }))
    }

    /// The worst mistakes of a run's newest network, alone.
    pub(crate) fn mistakes(&self, OneRun { run }: &OneRun, limits: &Limits) -> Result<Value> {
        let model = self.models.newest(&self.folders.run(run)?)?;
        let iteration = model.iteration();
        let game = self.game(model.game())?;
        let evaluation = game.evaluate(&model, limits)?;
        let mistakes = &evaluation.mistakes[..evaluation.mistakes.len().min(MISTAKES)];
        Ok(json!({
            "run": run,
            "iteration": iteration,
            "game": game.id(),
            "summary": evaluation.overall,
            "max_stones": evaluation.max_stones,
            "move_share": evaluation.move_share,
            "mistakes": mistakes,
        }))
    }
}
