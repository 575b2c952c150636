//! What `cairn eval` prints for several players or budgets.

use cairn_core::Result;
use cairn_eval::{Evaluation, Exponent, Scaling};

use crate::console::{self, row, say};
use crate::eval::{show_positions, summary_row};

pub fn show(Scaling { evaluations, exponents, .. }: &Scaling) -> Result<()> {
    show_positions("Each player", &evaluations[0])?;
    let mut rows = vec![row([
        "player",
        "decisive",
        "accuracy",
        "95% interval",
        "random",
        "value error",
        "stones lost",
    ])];
    for Evaluation { player, overall, .. } in evaluations {
        rows.push(summary_row(player, overall));
    }
    if evaluations[0].overall.stones_lost.is_none() {
        for row in &mut rows {
            row.pop();
        }
    }
    console::table(&rows)?;
    if !exponents.is_empty() {
        say!("\nErrors as a power of the simulations, with its 95% interval:")?;
    }
    for exponent @ Exponent { player, budgets, .. } in exponents {
        match (exponent.text(), budgets.iter().min(), budgets.iter().max()) {
            (Some(text), Some(least), Some(most)) => {
                say!("  {player}: {text}, from {least} to {most} simulations")?
            }
            _ => say!("  {player}: none, since it takes two budgets above 0 with 3 errors each")?,
        }
    }
    Ok(())
}
