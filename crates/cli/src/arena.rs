//! `cairn arena`.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Result, percent, require};
use cairn_eval::{Arena, OPENING_PLIES, Tournament, check_player_count, expand_checkpoints};
use cairn_solve::Solver;

use crate::console::{self, note, row, say};
use crate::options::{EngineArgs, Global};
use crate::signals;

/// Play a round robin, and rate the players
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn arena kalah:6x4 runs/kalah-6x4@100 minimax:6 mcts:400 random
  cairn arena kalah:6x4 runs/kalah-6x4/checkpoints@32 minimax:4 --out runs/ladder
  cairn arena kalah:6x4 runs/wide@10ms runs/kalah-6x4@10ms --sprt")]
pub struct Args {
    /// A game id
    pub game: String,
    /// Two or more players; RUN/checkpoints@N stands for all of a run's saved models
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// Openings in each match, each played from both seats [default: 100; with --sprt, at most
    /// 5000, or 300 balanced]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pairs: Option<u32>,
    /// Save the games, results, charts and report in this new folder; after Ctrl-C, the same
    /// command resumes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The player whose Elo is 0 [default: random, or else the last]
    #[arg(long, value_name = "PLAYER")]
    anchor: Option<String>,
    /// Random plies in an opening; more are used if these give too few, and 0 is the start alone
    #[arg(long, value_name = "N", default_value_t = OPENING_PLIES as u16)]
    opening_plies: u16,
    /// Use only openings that perfect play would end within 2 stones of level
    #[arg(long)]
    balanced: bool,
    /// Stop once it is clear whether the first of two players is stronger
    #[arg(long)]
    sprt: bool,
    /// The gain in Elo that --sprt should detect
    #[arg(long, value_name = "ELO", default_value_t = 20, requires = "sprt")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=400))]
    sprt_elo: u16,
    #[command(flatten)]
    engine: EngineArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: crate::cluster::ClusterArgs,
}

impl Args {
    pub fn run<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<()> {
        let (tournament, _lock) =
            self.arena(solver, global)?.until(&signals::stop_flag()).play()?;
        let saved = self.out.as_deref().map(|folder| save(&tournament, folder));
        // The results are printed even if they could not be saved.
        if global.json {
            console::json(&tournament)?;
        } else {
            show(&tournament)?;
        }
        if let Some(place) = saved {
            note!("Saved the games and {}", place?.display());
        }
        if tournament.interrupted {
            let hint = if self.out.is_some() { "; the same command resumes" } else { "" };
            note!("Stopped early{hint}.");
        }
        Ok(())
    }

    fn arena<G: Game>(&self, solver: &Solver<G>, global: &Global) -> Result<Arena<G>> {
        let specs: Vec<String> =
            self.players.iter().flat_map(|spec| expand_checkpoints(spec)).collect();
        check_player_count(specs.len())?;
        require!(
            !self.sprt || specs.len() == 2,
            "--sprt compares two players, not {}",
            specs.len()
        );

        let mut arena = Arena::new(solver)
            .seed(global.seed())
            .opening_plies(self.opening_plies)
            .balanced(self.balanced);
        for player in self.engine.load_all(solver, &specs)? {
            arena = arena.player(player);
        }
        if let Some(pairs) = self.pairs {
            arena = arena.pairs(pairs as usize);
        }
        if let Some(anchor) = &self.anchor {
            arena = arena.anchor(anchor);
        }
        if let Some(folder) = &self.out {
            arena = arena.dir(folder);
        }
        if self.sprt {
            arena = arena.sprt(self.sprt_elo.into());
        }
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.open(global)? {
            arena = arena.executor(cluster);
        }
        Ok(arena)
    }
}

/// Returns the file to look at first.
fn save(tournament: &Tournament, folder: &Path) -> Result<PathBuf> {
    tournament.write(folder)?;
    cfg_select! {
    feature = "report" => { cairn_report::Report::new([folder]).write(folder) }
    _ => { Ok(folder.join(Tournament::FILE)) }
    }
}

fn show(tournament: &Tournament) -> Result<()> {
    let mut rows = vec![row(["match", "wins", "draws", "losses", "score", "distinct games"])];
    for m in &tournament.matches {
        let [wins, draws, losses, distinct] =
            [m.wins, m.draws, m.losses, m.distinct_games].map(|n| n.to_string());
        let name = format!("{} v {}", m.a, m.b);
        rows.push(vec![name, wins, draws, losses, percent(m.score()), distinct]);
    }
    console::table(&rows)?;
    for m in &tournament.matches {
        if let (Some(won @ 1..), Some(converted)) = (m.won_starts, m.converted) {
            let share = percent(converted as f64 / won as f64);
            let starts = format!("{converted} of {won} theoretically won starts");
            say!("{} v {}: {starts} converted against perfect ({share}).", m.a, m.b)?;
        }
    }

    say!("")?;
    console::table(&[vec![row(Tournament::RATING_COLUMNS)], tournament.rating_rows()].concat())?;
    say!("In Elo, the first seat is worth {}.", tournament.first_player_elo.text())?;
    for note in tournament.notes() {
        say!("{note}")?;
    }
    if let Some(verdict) = tournament.sequential_verdict() {
        say!("{verdict}")?;
    }
    Ok(())
}
