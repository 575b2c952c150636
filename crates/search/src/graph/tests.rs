use cairn_core::{Game, GameExt, Position};
use cairn_testkit::{brute_force, kalah, nim};

use super::search::{Graph, Walker};
use crate::evaluator::{Estimate, Evaluator, Inferences};
use crate::inputs::Inputs;
use crate::play_config::PlayConfig;

/// An evaluator with no opinion.
struct Blank;

impl Evaluator for Blank {
    fn evaluate(&mut self, inputs: &Inputs, inferences: &mut Inferences) {
        inferences.logits = vec![0.0; inputs.total_moves()];
        inferences.estimates = vec![Estimate::default(); inputs.len()];
    }
}

fn search<G: Game>(graph: &mut Graph<G>, position: &Position<G>, simulations: u32) {
    graph.table.begin_search();
    let mut walker = Walker::new(graph, position, Blank);
    for _ in 0..simulations {
        if walker.simulate() {
            break;
        }
    }
}

fn keeps_every_margin<G: Game>(game: &G) {
    let exact = brute_force(game);
    // One graph throughout, as in a game.
    let mut graph = Graph::new(game, PlayConfig::MODEL, 1 << 26);
    for (&state, &margin) in exact.iter().filter(|(state, _)| game.ending(state).is_none()) {
        search(&mut graph, &Position::new(game, state), 3000);
        let next = game.play(&state, graph.best_move(&state).unwrap().0);
        assert_eq!(game.mover(&state).sees(game.mover(&next), exact[&next]), margin, "{state:?}");
    }
}

#[test]
fn the_graph_keeps_the_exact_margin_through_extra_turns() {
    keeps_every_margin(&kalah("kalah:3x1"));
    keeps_every_margin(&kalah("kalah:2x3"));
    keeps_every_margin(&nim("nim:1,2,3:misere"));
}

#[test]
fn the_graph_stays_within_its_memory_however_many_moves_a_position_has() {
    const MAX_BYTES: usize = 20_000_000;
    let game = nim(&format!("nim:{}", ["13"; 16].join(",")));
    let start = Position::start(&game);
    let mut graph = Graph::new(&game, PlayConfig::MODEL, MAX_BYTES);
    assert_eq!(graph.table.bytes(), 0);
    // Unbounded, this would take three times as much.
    search(&mut graph, &start, 12_000);
    assert!((MAX_BYTES / 2..MAX_BYTES).contains(&graph.table.bytes()), "{}", graph.table.bytes());
    assert_eq!(graph.table.with_node(start.state(), |root| root.visits), Some(11_999.0));
    assert!(game.moves(start.state()).contains(&graph.best_move(start.state()).unwrap().0));
}
