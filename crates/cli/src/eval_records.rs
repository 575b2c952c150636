//! `cairn eval --records`.

use std::path::Path;

use cairn_core::{Game, Result, percent, require, thousands};
use cairn_eval::{Agreement, AgreementSummary, Player, RecordTest};

use crate::console::{self, note, row, say};
use crate::options::Global;

/// A game that cannot be replayed does not hide the figures of the others.
pub fn run<G: Game>(game: &G, players: &[Player<G>], path: &Path, global: &Global) -> Result<()> {
    let file = path.display();
    let test = RecordTest::new(game, &global.read_text(path)?);
    let test = test.map_err(|error| error.within(&file))?.seed(global.seed());
    for fault in test.faults() {
        note!("{file}: {fault}");
    }
    for (index, player) in players.iter().enumerate() {
        let agreement = test.run(player)?;
        if global.json {
            console::json(&agreement)?;
        } else {
            show(&agreement, if index == 0 { "" } else { "\n" })?;
        }
    }
    let faults = test.faults().len();
    require!(faults == 0, "{faults} of the games could not be replayed, and are left out");
    Ok(())
}

fn show(
    Agreement { game, player, games, overall, stages, .. }: &Agreement,
    gap: &str,
) -> Result<()> {
    say!("{gap}{player} on {} recorded games of {game}.\n", thousands(*games as u64))?;
    let header = [
        "",
        "positions",
        "same move",
        "95% interval",
        "random",
        "names the winner",
        "95% interval",
        "the lead does",
    ];
    let mut rows = vec![row(header), summary_row("all", overall)];
    rows.extend(stages.iter().map(|stage| summary_row(&stage.name, &stage.summary)));
    console::table(&rows)
}

fn summary_row(name: &str, summary: &AgreementSummary) -> Vec<String> {
    let range = |low: Option<f64>, high: Option<f64>| -> Option<String> {
        Some(format!("{} to {}", percent(low?), percent(high?)))
    };
    let cells = [
        Some(name.to_owned()),
        Some(thousands(summary.positions as u64)),
        summary.move_agreement.map(percent),
        range(summary.move_agreement_low, summary.move_agreement_high),
        summary.chance.map(percent),
        summary.winner_accuracy.map(percent),
        range(summary.winner_accuracy_low, summary.winner_accuracy_high),
        summary.leader_accuracy.map(percent),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| String::from("-"))).into()
}
