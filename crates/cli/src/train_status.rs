//! A run's status line, and a lasting line for each evaluation.

use std::ops::ControlFlow;
use std::time::Instant;

use cairn_core::{Game, Limits, Result, percent, thousands};
use cairn_experiment::{Run, Trainer};
use cairn_io::duration;
use cairn_run::{AccuracyRow, AdversaryRow, ArenaRow, coverage};
use cairn_train::{Event, Iteration, Setup};
use indicatif::ProgressBar;

use crate::console::note;
use crate::progress;

/// Trains with progress on display. `label` begins each line.
pub fn train_shown<G: Game>(
    trainer: &Trainer<G>,
    setup: &Setup,
    limits: &Limits,
    label: &str,
) -> Result<Run> {
    let mut status = Status::new(limits, label);
    let run = trainer.train(setup, limits, &mut |event| {
        status.show(event);
        ControlFlow::Continue(())
    });
    progress::remove(&status.bar);
    run
}

struct Status<'a> {
    bar: ProgressBar,
    limits: &'a Limits,
    label: &'a str,
    started: Instant,
    first_iteration: u64,
    /// Of the iterations in this call.
    cpu_seconds: f64,
    last_line: Instant,
}

impl<'a> Status<'a> {
    fn new(limits: &'a Limits, label: &'a str) -> Self {
        let bar = progress::bar(if limits.ends_a_run() {
            "{wide_msg}\n[{bar:30}] {prefix}"
        } else {
            "{wide_msg}\n{prefix}"
        });
        bar.set_length(1000);
        let started = Instant::now();
        Self {
            bar,
            limits,
            label,
            started,
            first_iteration: 0,
            cpu_seconds: 0.0,
            last_line: started,
        }
    }

    fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Notice(message) => note!("{}{message}", self.label),
            Event::Resumed(iteration) => {
                self.first_iteration = iteration;
                note!("{}Resuming after iteration {iteration}.", self.label);
            }
            Event::Iteration(iteration) => self.show_iteration(iteration),
            _ => {}
        }
    }

    fn seconds_left(&self, iteration: u64) -> Option<f64> {
        let elapsed = self.started.elapsed().as_secs_f64();
        let done = iteration - self.first_iteration;
        let by_time = self.limits.time.map(|time| (time.as_secs_f64() - elapsed).max(0.0));
        let total = self.limits.iterations.filter(|_| done > 0);
        let by_count =
            total.map(|total| elapsed * total.saturating_sub(iteration) as f64 / done as f64);
        let cpu = self.limits.cpu.filter(|_| self.cpu_seconds > 0.0);
        let by_cpu = cpu.map(|cpu| elapsed * (cpu.as_secs_f64() / self.cpu_seconds - 1.0).max(0.0));
        [by_time, by_count, by_cpu].into_iter().flatten().reduce(f64::min)
    }

    fn show_iteration(
        &mut self,
        Iteration { metrics, arena, accuracy, adversary, .. }: &Iteration,
    ) {
        self.cpu_seconds += metrics.cpu_seconds.unwrap_or(0.0);
        let mut status = format!(
            "{}iteration {} at {}",
            self.label,
            metrics.iteration,
            duration::format(metrics.seconds)
        );
        if let Some(left) = self.seconds_left(metrics.iteration) {
            // With `--then`, the run goes on past its limit for a time that nobody knows.
            if left > 0.0 {
                status += &format!(", {} left", duration::format(left));
            }
            let share_left = left / (left + self.started.elapsed().as_secs_f64());
            self.bar.set_position((1000.0 * (1.0 - share_left)) as u64);
        }
        if let Some(speed) = metrics.simulations_per_second {
            status += &format!(", {} sims/s", thousands(speed as u64));
        }
        if let Some(size) = metrics.settled_heap {
            status += &format!(", heaps of up to {size} learned");
        }
        if let Some(loss) = metrics.loss {
            status += &format!(", loss {loss:.3}");
        }

        let accuracies = accuracies(accuracy);
        let scores: Vec<String> = arena.iter().map(score).collect();
        let headline = accuracies.first().map(|text| format!("accuracy {text}"));
        if let Some(headline) = headline.or(scores.last().cloned()) {
            self.bar.set_prefix(headline);
        }
        let mut evaluation = String::new();
        let round = adversary.iter().map(round).collect();
        for (label, items) in [("adversary", round), ("accuracy", accuracies), ("score", scores)] {
            if !items.is_empty() {
                evaluation += &format!("\n  {label}: {}", items.join(", "));
            }
        }

        let is_line_due =
            !progress::is_terminal() && self.last_line.elapsed() >= progress::LINE_INTERVAL;
        if is_line_due || !evaluation.is_empty() {
            self.last_line = Instant::now();
            note!("{status}{evaluation}");
        }
        self.bar.set_message(status);
    }
}

fn round(row: &AdversaryRow) -> String {
    match (row.corrections.map(thousands), row.positions.map(thousands)) {
        (Some(corrections), Some(positions)) => {
            format!("corrects {corrections} of the {positions} moves in a strategy")
        }
        _ => format!("no strategy within {} positions; self-play goes on", thousands(row.examined)),
    }
}

fn score(row: &ArenaRow) -> String {
    match row.converted.zip(row.won_starts) {
        Some((converted, won)) => format!("converts {converted}/{won} against perfect"),
        None => format!("{} {:.0}%", row.opponent, 100.0 * row.score()),
    }
}

/// The accuracy over all positions at each amount of search, a random player's, and the stages.
fn accuracies(rows: &[AccuracyRow]) -> Vec<String> {
    let mut overall = rows.iter().filter(|row| row.group == AccuracyRow::ALL).peekable();
    let mut context = Vec::new();
    if let Some(row) = overall.peek() {
        context.extend(row.chance.map(|chance| format!("chance {}", percent(chance))));
        context.extend(coverage(row.max_stones, row.move_share).map(|text| format!("with {text}")));
    }
    let measured =
        overall.filter_map(|row| Some(format!("{} @{}", percent(row.accuracy?), row.simulations)));
    measured.chain(context).collect()
}
