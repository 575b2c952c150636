use cairn_core::{Game, GameExt, Position};
use cairn_testkit::{brute_force, kalah, mancala, nim};

use super::search::{Graph, Walker};
use super::table::Key;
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
    let mut open: Vec<_> = exact.iter().filter(|(state, _)| game.ending(state).is_none()).collect();
    open.sort_by_cached_key(|(state, _)| (game.stones_in_play(state), game.format_position(state)));
    for (&state, &margin) in open {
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
fn a_move_that_repeats_a_position_of_the_game_ends_it() {
    let game = mancala("oware");
    // The two seeds chase each other round the board, and every move is forced.
    let mut position = Position::parse(&game, "1-0-0-0-0-0-1-0-0-0-0-0-24-22-S").unwrap();
    for _ in 0..11 {
        position.push(position.legal_moves()[0]);
    }
    let mut graph = Graph::new(&game, PlayConfig::MODEL, 1 << 20);
    search(&mut graph, &position, 5);
    let (mv, estimate) = graph.best_move(position.state()).unwrap();
    let mover = position.mover();
    position.push(mv);
    assert_eq!(estimate, Estimate::exact(&position.ending().unwrap(), mover));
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
    assert_eq!(graph.table.with_node(Key::of(start.state()), |root| root.visits), Some(11_999.0));
    assert!(game.moves(start.state()).contains(&graph.best_move(start.state()).unwrap().0));
}
