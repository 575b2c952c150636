//! Training a network on solved positions, as a ceiling for what self-play could teach it.
//!
//! This is the one place where exact values reach a learner, and its models say so.

use std::path::Path;

use cairn_core::{Game, GameExt, Limits, Result, on_pool, percent, require, thousands};
use cairn_eval::{AccuracyTest, Case, Fit, FitCheck, Labels, TestSet};
use cairn_io::files;
use cairn_models::load_model;
use cairn_net::{Model, NEWEST_MODEL};
use cairn_report::Report;
use cairn_run::{Config, Overrides};
use cairn_search::Estimate;
use cairn_train::{Allowance, Learner, MoveTarget, ReplayBuffer, Samples, Setup};

use crate::trainer::Trainer;

/// The labels that it is measured on, as a test set for other players.
const UNSEEN: &str = "unseen.csv";
/// They come between the game's defaults and the user's settings.
const SETTINGS: &str = "
    [train]
    induction = false
    batch = 1024
    shards = 4
    learning_rate = 0.006
    weight_decay = 0.3
    averaging = 0.1
";
/// The settings of `train` that only self-play reads.
const UNUSED: [&str; 5] = ["induction", "reuse", "buffer", "buffer_share", "lag"];
/// Among the moves that keep the result, one that gives away this many stones gets 1/e the share.
const STONES: f32 = 2.0;
/// Checks come this many steps apart, or further by this share of the steps so far.
const CHECK_STEPS: u64 = 50;
const CHECK_SHARE: u64 = 6;
/// It ends after this many checks that do not beat the best.
const PATIENCE: usize = 3;
/// The most positions that a check looks at, in each part.
const CHECKED: usize = 20_000;

impl<G: Game> Trainer<G> {
    /// Trains the network on the solved positions of `labels` in place of self-play, until it stops
    /// improving or `limits` give out. It is measured on boards that are kept apart.
    ///
    /// The folder gets the model, a report, and those boards as a test set. An earlier
    /// fit there is replaced.
    pub fn fit(&self, labels: &AccuracyTest<G>, limits: &Limits) -> Result<Fit> {
        let game = self.game();
        let usual = Path::new("runs").join(files::slug(&format!("fit-{}", game.id())));
        let folder = self.folder.as_ref().unwrap_or(&usual);
        let _lock = files::open_folder(folder, "the folder of a fit", Fit::is_in)?;
        let mut setup = self.fit_setup(folder)?;
        let mut model = setup.first_model(game)?;
        model.exact_labels = true;
        on_pool(|| {
            let labels = Labels::split(labels)?;
            if !labels.training.has_margins {
                setup.config.train.margin_loss = 0.0;
            }
            if labels.overlaps_test {
                self.solver.config().progress.notice(
                    "Warning: the labels are positions that `eval` tests on by default, so it will \
                     flatter this model. The figures here are from boards that it has not seen.",
                );
            }
            let mut fit = self.descend(&mut model, &labels, &setup.config, limits)?;
            fit.folder = folder.display().to_string();
            // The result comes first, since it is what makes the folder a fit's.
            fit.write(folder)?;
            model.save(folder.join(NEWEST_MODEL))?;
            files::write_durably(&folder.join(UNSEEN), &labels.unseen.to_csv(game))?;
            Report::new([folder]).write(folder)?;
            Ok(fit)
        })
    }

    fn fit_setup(&self, folder: &Path) -> Result<Setup> {
        let mut defaults = Overrides::from_preset(SETTINGS)?.apply(&self.default_config()?)?;
        let (name, mut parent) = (self.config()?.initial_model, None);
        if !name.is_empty() {
            let model = parent.insert(load_model(self.game(), &name)?);
            defaults.net = model.architecture.net.clone();
        }
        let config = self.overrides.apply(&defaults)?;
        for (key, ..) in config.differences(&defaults) {
            let is_read = match key.split_once('.') {
                Some(("train", name)) => !UNUSED.contains(&name),
                Some((section, _)) => section == "net",
                None => true,
            };
            require!(
                is_read || !self.overrides.is_chosen(&key),
                "{key} has no effect in a fit, which plays no games"
            );
        }
        Ok(Setup { folder: folder.to_owned(), config, parent, notices: Vec::new() })
    }

    /// Leaves in `model` the weights that did best on the validation boards.
    fn descend(
        &self,
        model: &mut Model,
        labels: &Labels<G>,
        config: &Config,
        limits: &Limits,
    ) -> Result<Fit> {
        let (game, progress) = (self.game(), &self.solver.config().progress);
        let (allowance, cpu) = (Allowance::start(limits, self.cpu_clock), self.cpu_clock.now());
        let mut buffer = ReplayBuffer::default();
        buffer.push(samples(game, &labels.training), usize::MAX);
        let state = model.weights.clone().into();
        let mut learner =
            Learner::new(&model.architecture, &game.layout(), config, state, self.device)?;
        let [seen, validation] =
            [&labels.training, &labels.validation].map(|set| set.thinned(CHECKED));

        let (mut fit, mut latest) = (Fit::default(), model.clone());
        let mut best = 0;
        while !fit.interrupted && fit.checks.len() <= best + PATIENCE {
            for _ in 0..CHECK_STEPS.max(learner.steps() / CHECK_SHARE) {
                require!(
                    buffer.train_step(&mut learner, config.seed).total().is_finite(),
                    Diverged: "the loss stopped being finite; try a lower train.learning_rate"
                );
                fit.interrupted = limits.is_stopped() || allowance.is_spent();
                if fit.interrupted {
                    break;
                }
            }
            latest.iteration = fit.checks.len() as u64 + 1;
            latest.set_weights(learner.averaged_weights());
            fit.interrupted |= limits.iterations.is_some_and(|most| latest.iteration >= most);
            let mut check = FitCheck::default();
            check.steps = learner.steps();
            check.training_accuracy = labels.measure(&seen, &latest)?.accuracy.unwrap_or(1.0);
            check.validation_accuracy =
                labels.measure(&validation, &latest)?.accuracy.unwrap_or(1.0);
            check.seconds = allowance.elapsed().as_secs_f64();
            check.cpu_seconds = self.cpu_clock.now().saturating_sub(cpu).as_secs_f64();
            progress.notice(&format!(
                "step {}: accuracy {} on its labels, {} in validation",
                thousands(check.steps),
                percent(check.training_accuracy),
                percent(check.validation_accuracy),
            ));
            if fit
                .checks
                .get(best)
                .is_none_or(|best| check.validation_accuracy > best.validation_accuracy)
            {
                (best, *model) = (fit.checks.len(), latest.clone());
            }
            fit.checks.push(check);
        }

        let unseen = labels.measure(&labels.unseen, model)?;
        fit.game = game.id();
        fit.parameters = model.architecture.parameter_count() as u64;
        (fit.labels, fit.withheld) = (labels.training.cases.len(), labels.withheld);
        fit.decisive = unseen.decisive;
        [fit.accuracy, fit.accuracy_low, fit.accuracy_high, fit.chance] =
            [unseen.accuracy, unseen.accuracy_low, unseen.accuracy_high, unseen.chance]
                .map(|share| share.expect("some of the unseen positions are decisive"));
        fit.training_accuracy = fit.checks[best].training_accuracy;
        Ok(fit)
    }
}

/// The policy's target is the moves that keep the best result, and most of all the best of them.
fn samples<G: Game>(game: &G, set: &TestSet<G>) -> Samples {
    let mut samples = Samples::new(game.layout().cells.len());
    for Case { state, margins } in &set.cases {
        let best = margins.iter().copied().max().unwrap_or(0);
        let weight = |&margin: &i16| -> f32 {
            let lost = f32::from(best) - f32::from(margin);
            if margin.signum() == best.signum() { (-lost / STONES).exp() } else { 0.0 }
        };
        let total: f32 = margins.iter().map(weight).sum();
        let has_stones = game.keeps_score() && set.has_margins;
        let in_stones = |margin: i16| has_stones.then_some(f32::from(margin));
        let target =
            |margin: &i16| MoveTarget { share: weight(margin) / total, margin: in_stones(*margin) };
        let exact = Estimate {
            value: best.signum().into(),
            draw: f32::from(best == 0),
            margin: in_stones(best).unwrap_or(0.0),
        };
        samples.push(game, state, &margins.iter().map(target).collect::<Vec<_>>(), exact);
    }
    samples
}
