//! `cairn prove` and `cairn verify`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Limits, Result, require, thousands};
use cairn_io::duration;
use cairn_solve::{Defence, ProofResult, ProofSearch, ProofVerdict, Solver, verify};

use super::console::{self, say};
use super::options::{Global, position_or_start};
use super::signals;
use crate::builtin::load_guide;

/// Prove that the mover wins, and write a certificate; the same command again resumes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn prove kalah:6x5 --out runs/kalah-6x5.proof")]
pub struct ProveArgs {
    /// A game id
    pub game: String,
    /// A position, or moves from the start [default: the start]
    position: Option<String>,
    /// The certificate to write. Unfinished work lies beside it
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The model that chooses the moves to try: a file, a run folder, builtin or none [default: builtin if one fits]
    #[arg(long, value_name = "MODEL")]
    guide: Option<String>,
    /// Time for this call, such as 10m or 8h [default: until Ctrl-C]
    #[arg(long = "for", value_name = "TIME", value_parser = duration::parse)]
    time: Option<Duration>,
}

impl ProveArgs {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let position = position_or_start(solver.game(), self.position.as_deref())?;
        let guide = match self.guide.as_deref() {
            Some("none") => None,
            Some(name) => Some(load_guide(solver.game(), name)?),
            None => load_guide(solver.game(), "builtin").ok(),
        };
        let search = guide.iter().try_fold(ProofSearch::new(solver), ProofSearch::guide)?;
        let limits = self.time.map_or(Limits::NONE, Limits::time).until(&signals::stop_flag());
        let result = search.run(&position, &self.out, &limits)?;
        if global.json { console::json(&result) } else { self.show(&result) }
    }

    fn show(&self, result: &ProofResult) -> Result<()> {
        let ProofResult { position, verdict, defences, seconds_left, .. } = result;
        let positions = thousands(result.positions);
        match verdict {
            ProofVerdict::Proved => {
                return say!(
                    "Proved: the mover wins {position}. {} answers {positions} positions; `cairn verify` checks it.",
                    self.out.display()
                );
            }
            ProofVerdict::Refuted => {
                return say!("Refuted: the mover cannot force a win in {position}.");
            }
            _ => say!(
                "Unknown so far, with {positions} positions proved; the same command resumes."
            )?,
        }
        for Defence { line, open, .. } in defences {
            say!(
                "  {line}: {}",
                if *open == 0 { String::from("closed") } else { format!("{open} parts open") }
            )?;
        }
        seconds_left
            .map_or(Ok(()), |left| say!("The rest would take about {}.", duration::format(left)))
    }
}

/// Check a certificate by the rules and exact search alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn verify runs/kalah-6x5.proof")]
pub struct VerifyArgs {
    /// A certificate that `cairn prove` wrote
    pub path: PathBuf,
}

impl VerifyArgs {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let result = verify(solver, &self.path, &Limits::NONE)?;
        if global.json {
            console::json(&result)?;
        } else if result.valid {
            say!(
                "Valid: in {}, the mover wins {} ({} positions).",
                result.game,
                result.position,
                thousands(result.positions)
            )?;
        }
        require!(
            result.valid,
            "{} does not hold: {}",
            self.path.display(),
            result.fault.unwrap_or_default()
        );
        Ok(())
    }
}
