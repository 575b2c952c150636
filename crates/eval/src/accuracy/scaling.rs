//! Several players on the same positions, and how a model's errors fall as it searches more.

use cairn_core::{Game, Result, on_pool, require};
use cairn_search::MAX_SIMULATIONS;
use cairn_stats::{Interval, PowerLaw};
use serde::Serialize;

use super::builder::AccuracyTest;
use super::results::Evaluation;
use super::test_set::TestSet;
use crate::player::Player;

const TASK: &str = "measuring players";

/// Several players against the optimum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scaling {
    /// Of each player, or of each model at each budget. `eval --json` prints a line for each.
    pub evaluations: Vec<Evaluation>,
    /// For each model that was measured at several budgets. Their lines follow.
    pub exponents: Vec<Exponent>,
}

/// A model's error rate as a power of its simulations: the least-squares line on logarithmic axes.
///
/// The figures are absent unless two budgets above 0 have at least three errors each.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exponent {
    /// The game's id.
    pub game: String,
    /// The `model` of its evaluations.
    pub player: String,
    /// The line's slope. At -0.5, four times the simulations halve the errors.
    pub exponent: Option<f64>,
    /// The lower end of its 95% interval, which allows for the choice of positions.
    pub exponent_low: Option<f64>,
    /// The upper end.
    pub exponent_high: Option<f64>,
    /// The line's error rate at one simulation.
    pub coefficient: Option<f64>,
    /// The numbers of simulations that it was fitted to.
    pub budgets: Vec<u32>,
}

impl<G: Game> AccuracyTest<G> {
    /// Like [`run`](Self::run), for several players. The positions are solved once.
    ///
    /// Each model with a number of simulations is measured with each of `simulations` in its
    /// place, unless that is empty. Other players are measured as they are.
    pub fn compare(&self, players: &[Player<G>], simulations: &[u32]) -> Result<Scaling> {
        let evaluations = self.run_all(&at_each_budget(players, simulations)?)?;
        let mut exponents: Vec<Exponent> = Vec::new();
        for model in evaluations.iter().filter_map(|evaluation| evaluation.model.as_ref()) {
            let own = evaluations.iter().filter(|other| other.model.as_ref() == Some(model));
            let own: Vec<&Evaluation> = own.collect();
            if own.len() > 1 && exponents.iter().all(|known| known.player != *model) {
                exponents.push(Exponent::fit(model, &own));
            }
        }
        Ok(Scaling { evaluations, exponents })
    }

    pub(super) fn run_all(&self, players: &[Player<G>]) -> Result<Vec<Evaluation>> {
        players.iter().try_for_each(|player| player.check_game(self.solver.game()))?;
        let (progress, stops) = (&self.solver.config().progress, self.limits.stops());
        let measure = |set: &TestSet<G>, player: &Player<G>, listed: usize| {
            Evaluation::measure(&self.solver, set, player, None, self.seed, listed, &stops)
        };
        on_pool(|| {
            let (set, played) = (self.sound_set()?, self.played_set()?);
            let mut evaluations = Vec::new();
            for player in players {
                let mut evaluation = measure(&set, player, usize::MAX)?;
                if let Some(played) = &played {
                    evaluation.from_games = Some(measure(played, player, 0)?.overall);
                }
                evaluations.push(evaluation);
                progress.task(TASK, evaluations.len() as u64, players.len() as u64);
            }
            Ok(evaluations)
        })
    }
}

impl Exponent {
    fn fit(model: &str, evaluations: &[&Evaluation]) -> Self {
        let mut measured = Vec::new();
        for Evaluation { simulations, failed, .. } in evaluations {
            measured.push((simulations.unwrap_or(0), failed.as_slice()));
        }
        let law = PowerLaw::fit(&measured);
        let mut exponent = law.as_ref().map(|law| law.exponent);
        if evaluations[0].complete {
            exponent = exponent.map(|sampled| Interval::exactly(sampled.value));
        }
        Self {
            game: evaluations[0].game.clone(),
            player: model.to_owned(),
            exponent: exponent.map(|interval| interval.value),
            exponent_low: exponent.map(|interval| interval.low),
            exponent_high: exponent.map(|interval| interval.high),
            coefficient: law.as_ref().map(|law| law.coefficient),
            budgets: law.map_or(Vec::new(), |law| law.budgets),
        }
    }

    /// As in `-0.38 (-0.41 to -0.35)`, if there is one.
    #[doc(hidden)]
    pub fn text(&self) -> Option<String> {
        let (value, low, high) = (self.exponent?, self.exponent_low?, self.exponent_high?);
        let range = if low < high { format!(" ({low:.2} to {high:.2})") } else { String::new() };
        Some(format!("{value:.2}{range}"))
    }
}

/// The players, with each model that has a number of simulations once for each of `budgets`.
pub fn at_each_budget<G: Game>(players: &[Player<G>], budgets: &[u32]) -> Result<Vec<Player<G>>> {
    require!(!players.is_empty(), "there is no player to measure");
    require!(
        budgets.is_empty() || players.iter().any(|player| player.simulations().is_some()),
        "simulations have no effect without a model that searches by their number, such as \
         builtin; other players name their own effort, as in minimax:6 or builtin@50ms"
    );
    require!(
        budgets.iter().all(|&budget| budget <= MAX_SIMULATIONS),
        "a search has at most {MAX_SIMULATIONS} simulations"
    );
    let mut all: Vec<Player<G>> = Vec::new();
    for player in players {
        match name_parts(player) {
            Some((before, after)) if !budgets.is_empty() => {
                for &budget in budgets {
                    let other = player.with_simulations(budget).expect("it has a model");
                    all.push(other.named(format!("{before}@{budget}{after}")));
                }
            }
            _ => all.push(player.clone()),
        }
    }
    for (index, player) in all.iter().enumerate() {
        let name = player.name();
        require!(all[..index].iter().all(|other| other.name() != name), "{name} is named twice");
    }
    Ok(all)
}

pub(super) fn model_name<G: Game>(player: &Player<G>) -> Option<String> {
    name_parts(player).map(|(before, after)| format!("{before}{after}"))
}

/// What comes before and after the `@100` in the name of a model with simulations.
fn name_parts<G: Game>(player: &Player<G>) -> Option<(&str, &str)> {
    let (name, own) = (player.name(), player.simulations()?);
    if let Some((before, effort)) = name.rsplit_once('@') {
        let effort = effort.trim_start();
        let after = effort.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_whole = after.is_empty() || after.starts_with([',', ' ']);
        if is_whole && effort[..effort.len() - after.len()].parse() == Ok(own) {
            return Some((before, after));
        }
    }
    Some(name.split_at(name.find(cairn_net::Model::MARK).unwrap_or(name.len())))
}
