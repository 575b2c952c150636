//! A proof as a whole: a walk with a guide, and then its certificate.

use std::path::Path;

use cairn_core::{Game, GameExt, Limits, Move, Position, Result, on_pool, require};
use cairn_io::files::OutputKind;
use cairn_net::{Kernel, Model};
use cairn_walk::{Answer, Goal, Walk};

use super::certificate::Certificate;
use super::guide::Guide;
use super::results::{Defence, ProofResult, ProofVerdict};
use super::walk_bytes;
use crate::solver::Solver;

/// Proves that the mover wins, or wins by at least some margin.
#[must_use]
pub struct ProofSearch<G: Game> {
    solver: Solver<G>,
    guide: Option<Kernel>,
    margin: i16,
}

impl<G: Game> ProofSearch<G> {
    /// A proof that leaves to a solver like `solver` whatever that can settle at little cost.
    pub fn new(solver: &Solver<G>) -> Self {
        Self { solver: solver.clone(), guide: None, margin: 1 }
    }

    /// Lets a model choose the moves to try. That changes the work, and never the verdict.
    pub fn guide(self, model: &Model) -> Result<Self> {
        Ok(Self { guide: Some(Kernel::advising(model, self.solver.game())?), ..self })
    }

    /// The least final margin to prove. The default, 1, is a win, and 0 is at least a draw.
    pub fn margin(self, margin: i16) -> Self {
        Self { margin, ..self }
    }

    /// Works until it has a verdict or `limits` give out. A proof's certificate is written to
    /// `path`. Short of a verdict, its work lies beside that, and the same call resumes it.
    pub fn run(
        &self,
        position: &Position<G>,
        path: impl AsRef<Path>,
        limits: &Limits,
    ) -> Result<ProofResult> {
        let game = self.solver.game();
        position.check_game(game)?;
        require!(position.ending().is_none(), "the game is over in {position}");
        require!(
            game.keeps_score() || (0..=1).contains(&self.margin),
            "{} keeps no score, so the margin is 1 for a win or 0 for a draw",
            game.id()
        );
        let path = path.as_ref();
        on_pool(|| self.prove(position, path, limits))
    }

    fn prove(&self, root: &Position<G>, path: &Path, limits: &Limits) -> Result<ProofResult> {
        let goal = Goal { seat: root.mover(), margin: self.margin.into() };
        let mut certificate = Certificate::new(root, goal.margin);
        let header = certificate.header();
        let is_same = |text: &str| Certificate::parse(text).is_ok_and(|old| old.header() == header);
        let output = OutputKind::new("a proof of this position and margin", is_same).open(path)?;

        let config = self.solver.config();
        let memory = walk_bytes(config.memory_bytes);
        let solver = self.solver.with_memory(config.memory_bytes - memory);
        let mut walk = Walk::new("proving", memory, limits, &config.progress);
        let subject = Walk::subject(root.game(), &header);
        walk.keep_in(&path.with_added_extension("unfinished"), subject)?;
        walk.limit = walk.examined().saturating_add(limits.nodes.unwrap_or(u64::MAX));
        let (oracle, kernel) = (solver.oracle(), self.guide.as_ref());
        let answer =
            walk.ask(root, goal, &mut Guide { oracle, kernel, goal, root_plies: root.plies() });

        let mut result = ProofResult {
            game: root.game().id(),
            position: root.to_string(),
            margin: goal.margin,
            verdict: ProofVerdict::Unknown,
            positions: walk.examined(),
            defences: Vec::new(),
            seconds_left: None,
        };
        match answer? {
            None => {
                walk.save()?;
                result.defences = defences(root, &walk.open_lines());
                result.seconds_left = walk.seconds_left();
                return Ok(result);
            }
            Some(Answer::Fails(_)) => result.verdict = ProofVerdict::Refuted,
            Some(Answer::Holds) => {
                result.verdict = ProofVerdict::Proved;
                result.positions = certificate.fill(root, walk.book())?.answers;
                output.write(certificate.text().as_bytes())?;
            }
        }
        walk.finish();
        Ok(result)
    }
}

/// The opponent's first moves against the line that is being proved, with the open lines after
/// each.
fn defences<G: Game>(root: &Position<G>, open: &[Vec<Move>]) -> Vec<Defence> {
    let Some(longest) = open.iter().max_by_key(|line| line.len()) else { return Vec::new() };
    let mut position = root.clone();
    while position.mover() == root.mover() {
        let Some(&mv) = longest.get(position.plies()) else { return Vec::new() };
        position.push(mv);
    }
    let mut defences = Vec::new();
    for mv in position.legal_moves() {
        let line = [position.played(), &[mv]].concat();
        let open = open.iter().filter(|open| open.starts_with(&line)).count();
        defences.push(Defence { line: root.name_line(&line[root.plies()..]), open });
    }
    defences
}
