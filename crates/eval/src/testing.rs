//! Players for this crate's tests.

use cairn_core::{Game, Limits};
use cairn_net::{Model, NetConfig};
use cairn_solve::{Solver, SolverConfig};

use crate::player::Player;
use crate::spec::Spec;

pub fn player<G: Game>(solver: &Solver<G>, spec: &str) -> Player<G> {
    match cairn_testkit::parsed(spec) {
        Spec::Random => Player::random(solver.game()),
        Spec::Minimax(limits) => Player::minimax(solver.game(), limits),
        Spec::AlphaBeta(limits) => Player::alpha_beta(solver.game(), limits),
        Spec::Rollouts(limits) => Player::rollouts(solver.game(), limits),
        Spec::Perfect => Player::perfect(solver),
        _ => unreachable!(),
    }
}

pub fn untrained<G: Game>(game: &G, simulations: u32) -> Player<G> {
    let net = NetConfig { width: 16, depth: 1, ..NetConfig::default() };
    let model = Model::untrained(game, &net, 1).unwrap();
    Player::model(game, &model, Limits::simulations(simulations)).unwrap()
}

pub fn solver<G: Game>(game: G) -> Solver<G> {
    Solver::with_config(&game, SolverConfig::with_memory(1 << 26))
}
