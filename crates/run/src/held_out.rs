//! The positions that a run keeps out of its samples, to test how it generalises.

use cairn_core::{Game, Layout, Purpose, Stream};

use crate::config::Config;

/// A seeded share of all boards. The positions of one board are in or out together.
#[derive(Clone, Copy)]
pub struct HeldOut {
    seed: u64,
    share: f32,
    boards: Boards,
}

impl HeldOut {
    /// `None` if the run keeps none out.
    pub fn of<G: Game>(game: &G, config: &Config) -> Option<Self> {
        let share = config.selfplay.held_out;
        (share > 0.0).then(|| Self { seed: config.seed, share, boards: Boards::of(game) })
    }

    pub fn contains<G: Game>(&self, game: &G, state: &G::State) -> bool {
        self.contains_key(&self.boards.key(game, state))
    }

    /// For the sizes of the heaps that are not empty, in rising order.
    pub fn contains_heaps(&self, heaps: &[u16]) -> bool {
        self.contains_key(&heaps.iter().map(|&size| size.into()).collect::<Vec<u64>>())
    }

    fn contains_key(&self, key: &[u64]) -> bool {
        Stream::new(self.seed, Purpose::HeldOut, key).unit() < self.share
    }
}

/// Tells which positions are one board to a learner: those that differ only in their stores, in
/// the mover's seat, or in the order of their heaps.
#[derive(Clone, Copy)]
pub struct Boards {
    cells: usize,
    lead_cell: Option<usize>,
    is_heaps: bool,
}

impl Boards {
    pub fn of<G: Game>(game: &G) -> Self {
        let Layout { cells, lead_cell, heap_rule, .. } = game.layout();
        Self { cells: cells.len(), lead_cell, is_heaps: heap_rule.is_some() }
    }

    /// Equal for the positions of one board.
    pub fn key<G: Game>(&self, game: &G, state: &G::State) -> Vec<u64> {
        let mut cells = vec![0; self.cells];
        game.encode(state, &mut cells);
        if let Some(lead) = self.lead_cell {
            cells.remove(lead);
        }
        if self.is_heaps {
            cells.retain(|&size| size > 0);
            cells.sort_unstable();
        }
        cells.into_iter().map(|cell| cell as u64).collect()
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::Openings;
    use cairn_testkit::{kalah, mancala};

    use super::*;

    /// Moves the second store's stones to the first, in positions from many games.
    fn check_stores_do_not_matter<G: Game>(game: &G, pits: usize) {
        let mut config = Config::general(game.id());
        config.selfplay.held_out = 0.5;
        let held_out = HeldOut::of(game, &config).unwrap();
        let mut counts = [0, 0];
        for position in Openings::new(game, 12, 1).take(300) {
            let text = position.to_string();
            let mut fields: Vec<&str> = text.split('-').collect();
            let [south, north] = game.score(position.state()).unwrap();
            let total = (south + north).to_string();
            (fields[2 * pits], fields[2 * pits + 1]) = (&total, "0");
            let twin = game.parse_position(&fields.join("-")).unwrap();
            let is_held = held_out.contains(game, position.state());
            assert_eq!(held_out.contains(game, &twin), is_held, "{text}");
            counts[usize::from(is_held)] += usize::from(north > 0);
        }
        assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
    }

    #[test]
    fn a_board_is_held_out_with_all_its_stores() {
        check_stores_do_not_matter(&kalah("kalah:4x3"), 4);
        check_stores_do_not_matter(&kalah("kalah:6x4"), 6);
        check_stores_do_not_matter(&mancala("oware"), 6);
    }
}
