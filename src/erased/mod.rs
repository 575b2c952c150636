//! The library with the game's type erased, which the server and the Python package share.
//!
//! Like the `cairn-*` crates, it is no part of the stable interface.

mod any_game;
#[cfg(feature = "train")]
mod any_learning;
mod bound;
#[cfg(feature = "train")]
mod learning;
mod values;

use std::sync::Arc;

use cairn_core::{Game, Result};
use cairn_games::Visitor;
use cairn_solve::{Solver, SolverConfig};

pub use cairn_core::thread_pool;
pub use cairn_io::duration::parse as parse_duration;
pub use cairn_report::{BOARD_CSS, Run as RunLogs};

pub use self::any_game::AnyGame;
#[cfg(feature = "train")]
pub use self::any_learning::{Learning, Training};
use self::bound::Bound;
pub use self::values::{AnyPlayer, AnyPosition, Arrays, Contest, Positions, Reading, Step, View};

/// One of Cairn's games, with its solver.
pub fn game(id: &str, config: SolverConfig) -> Result<Arc<dyn AnyGame>> {
    struct Erase(SolverConfig);
    impl Visitor for Erase {
        type Output = Arc<dyn AnyGame>;

        fn visit<G: Game>(self, game: G) -> Result<Self::Output> {
            Ok(Arc::new(Bound(Solver::with_config(&game, self.0))))
        }
    }
    cairn_games::visit(id, Erase(config))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finished_position_is_encoded_and_has_no_legal_move() {
        let nim = game("nim:1,2", SolverConfig::default()).unwrap();
        let positions = ["1,2", "0,0"].map(|text| nim.position(text).unwrap());
        let arrays = nim.arrays(&positions, None).unwrap();
        assert_eq!(arrays.cells, [1, 2, 0, 0]);
        assert_eq!(arrays.legal, [1, 1, 1, 0, 0, 0]);
        assert!(nim.arrays(&positions, Some(&nim.builtin().unwrap())).is_err());
    }
}
