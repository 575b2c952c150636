//! `cairn prove` and `cairn verify`.

use std::path::PathBuf;
use std::time::Duration;

use cairn_core::{Game, Limits, Result, require, thousands};
use cairn_io::duration;
use cairn_models::load_guide;
use cairn_solve::{Defence, ProofResult, ProofSearch, ProofVerdict, Solver, Verification, verify};

use crate::console::{self, say};
use crate::options::{Global, position_or_start};
use crate::signals;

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
    /// Prove a final margin of at least this many stones; 0 is at least a draw
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    margin: i16,
    /// The model that chooses the moves to try: a file, a run folder, builtin or none [default:
    /// builtin if one fits]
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
        let mut search = ProofSearch::new(solver).margin(self.margin);
        if let Some(model) = &guide {
            search = search.guide(model)?;
        }
        let limits = self.time.map_or(Limits::NONE, Limits::time).until(&signals::stop_flag());
        let result = search.run(&position, &self.out, &limits)?;
        if global.json { console::json(&result) } else { self.show(&result) }
    }

    fn show(&self, result: &ProofResult) -> Result<()> {
        let ProofResult { position, verdict, defences, seconds_left, .. } = result;
        let (positions, claim) = (thousands(result.positions), claim(result.margin));
        match verdict {
            ProofVerdict::Proved => {
                say!("Proved: the mover can force {claim} in {position}.")?;
                let path = self.out.display();
                return say!("{path} answers {positions} positions; `cairn verify` checks it.");
            }
            ProofVerdict::Refuted => {
                return say!("Refuted: the mover cannot force {claim} in {position}.");
            }
            _ => say!("Unknown after {positions} positions; the same command resumes.")?,
        }
        for Defence { line, open, .. } in defences {
            match open {
                0 => say!("  {line}: closed")?,
                _ => say!("  {line}: {open} lines open")?,
            }
        }
        match seconds_left {
            Some(left) => say!("The rest would take roughly {}.", duration::format(*left)),
            None => Ok(()),
        }
    }
}

fn claim(margin: i32) -> String {
    match margin {
        1 => String::from("a win"),
        0 => String::from("at least a draw"),
        2.. => format!("a win by at least {margin}"),
        _ => format!("a loss by at most {}", -margin),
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
        let result = verify(solver, &self.path, &Limits::NONE.until(&signals::stop_flag()))?;
        if global.json {
            console::json(&result)?;
        } else if result.valid {
            let Verification { game, position, .. } = &result;
            let [positions, searched] = [result.positions, result.searched].map(thousands);
            let claim = claim(result.margin);
            say!(
                "Valid: in {game}, the mover can force {claim} in {position} ({positions} \
                 positions)."
            )?;
            say!("Exact search settled {searched} of them.")?;
            if let Some(stones) = result.table_stones {
                say!("It used endgame tables of up to {stones} stones, which it built itself.")?;
            }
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
