use cairn_core::{Game, GameExt, Outcome, Position, Purpose, Stream};
use cairn_testkit::{Loop, brute_force, kalah, nim};

use super::edges;
use super::search::Mcts;
use crate::config::{SearchConfig, SearchKind};
use crate::evaluator::{Estimate, Inference};

const KINDS: [SearchKind; 2] = [SearchKind::Gumbel, SearchKind::Puct];

/// Searches with no opinion of any result, and with `logit` for each move.
fn search<G: Game>(
    game: &G,
    state: G::State,
    config: SearchConfig,
    logit: fn(usize) -> f32,
) -> Mcts<G> {
    let (mut search, mut position) = (Mcts::new(game, config), Position::new(game, state));
    search.begin(Some(Stream::new(1, Purpose::SelfPlay, &[])));
    finish(&mut search, &mut position, logit);
    assert_eq!(position.plies(), 0);
    search
}

fn finish<G: Game>(search: &mut Mcts<G>, position: &mut Position<G>, logit: fn(usize) -> f32) {
    while search.next_leaf(position) {
        let moves = position.legal_moves();
        let logits: Vec<f32> = (0..moves.len()).map(logit).collect();
        search.expand(
            position,
            Inference { moves: &moves, logits: &logits, estimate: Estimate::default() },
        );
    }
}

fn keeps_every_result<G: Game>(game: &G) {
    let exact = brute_force(game);
    for kind in KINDS {
        // With no network to guide it, Gumbel needs a low scale to look at every move.
        let config =
            SearchConfig { kind, simulations: 3000, value_scale: 0.002, ..SearchConfig::default() };
        for (&state, &margin) in exact.iter().filter(|(state, _)| game.ending(state).is_none()) {
            let next = game.play(&state, search(game, state, config, |_| 0.0).best_move().mv);
            let kept = game.mover(&state).sees(game.mover(&next), exact[&next]);
            assert_eq!(Outcome::of_margin(kept), Outcome::of_margin(margin), "{kind:?} {state:?}");
        }
    }
}

#[test]
fn search_keeps_the_exact_result_through_extra_turns() {
    keeps_every_result(&kalah("kalah:3x1"));
    keeps_every_result(&kalah("kalah:2x3"));
    keeps_every_result(&nim("nim:1,2,3:misere"));
}

#[test]
fn a_proven_root_stops_early_and_teaches_only_the_win() {
    let game = nim("nim:1,2");
    let search = search(
        &game,
        game.start(),
        SearchConfig { simulations: 500, ..SearchConfig::default() },
        |_| 0.0,
    );
    let mut policy = Vec::new();
    search.write_policy(&mut policy);
    assert_eq!((policy, search.best_move().estimate.value), (vec![0.0, 1.0, 0.0], 1.0));
    assert!(search.simulations() < 500);
}

#[test]
fn ten_thousand_simulations_finish_on_a_two_position_loop() {
    for (kind, ends_on_repetition) in
        KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)])
    {
        let game = Loop { ends_on_repetition, ply_cap: 300 };
        let config = SearchConfig { kind, simulations: 10_000, ..SearchConfig::default() };
        let search = search(&game, game.start(), config, |index| 50.0 * index as f32);
        assert_eq!(search.best_move().estimate.value, 0.0);
        assert!(ends_on_repetition || search.simulations() == 10_000);
    }
}

#[test]
fn extreme_logits_temperatures_and_budgets_give_a_legal_move_and_a_finite_policy() {
    let game = kalah("kalah:6x4");
    let state = game.parse_position("0-8-4-4-0-8-4-4-4-4-4-4-0-0-S").unwrap();
    let logits: [fn(usize) -> f32; 3] =
        [|_| -10_000.0, |_| 10_000.0, |index| [10_000.0, -10_000.0][index % 2]];
    for (kind, logit) in KINDS.into_iter().flat_map(|kind| logits.map(|logit| (kind, logit))) {
        for (simulations, temperature) in [(1, 0.0), (2, 1e-30), (2, 1e6), (50, 0.0), (50, 1.0)] {
            let config = SearchConfig {
                kind,
                simulations,
                temperature,
                value_scale: 100.0,
                ..SearchConfig::default()
            };
            let search = search(&game, state, config, logit);
            assert!(game.moves(&state).contains(
                &search.sample(search.best_move(), &mut Stream::new(2, Purpose::SelfPlay, &[]))
            ));
            let mut policy = Vec::new();
            search.write_policy(&mut policy);
            assert_eq!(policy.len(), 4);
            assert!((policy.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{policy:?}");
        }
    }
}

#[test]
fn sequential_halving_spends_its_budget_in_rounds() {
    let game = nim("nim:9,9,9,9");
    let config = SearchConfig { simulations: 48, considered: 8, ..SearchConfig::default() };
    let search = search(&game, game.start(), config, |_| 0.0);
    let mut visits: Vec<u32> =
        search.tree.root().edges().map(|edge| edge.visits as u32).filter(|&n| n > 0).collect();
    visits.sort_unstable();
    assert_eq!(visits, [2, 2, 2, 2, 6, 6, 14, 14]);
}

#[test]
fn a_kept_subtree_has_its_visits_and_its_line_and_is_searched_further() {
    let game = kalah("kalah:9x3");
    for kind in KINDS {
        let config = SearchConfig { kind, simulations: 200, ..SearchConfig::default() };
        let mut search = search(&game, game.start(), config, |index| index as f32);
        let mut position = Position::start(&game);
        for _ in 0..6 {
            let best = search.best_move().mv;
            let line = search.principal_line(best);
            let visits = search.tree.root().edges().find(|edge| edge.mv == best).unwrap().visits;
            position.push(best);
            search.begin_after(best, None);
            assert_eq!(search.principal_line(line[1]), line[1..]);
            assert!(search.tree.root().edges().map(|edge| edge.mv).eq(position.legal_moves()));
            finish(&mut search, &mut position, |index| index as f32);
            // The move's first visit evaluated what is now the root.
            assert_eq!(search.tree.root().visits, visits - 1.0 + 200.0);
        }
    }
}

#[test]
fn a_kept_subtree_keeps_its_proof() {
    let game = nim("nim:1,2");
    let config = SearchConfig { simulations: 500, ..SearchConfig::default() };
    let mut search = search(&game, game.start(), config, |_| 0.0);
    let mut position = Position::start(&game);
    position.push(search.best_move().mv);
    search.begin_after(position.played()[0], None);
    assert!(!search.next_leaf(&mut position));
    assert_eq!((search.simulations(), search.best_move().estimate.value), (0, -1.0));
}

#[test]
fn mixmax_moves_a_nodes_worth_from_the_mean_to_its_best_visited_move() {
    let worth = |margin| Estimate { margin, ..Estimate::default() };
    let mut blocks = [edges::Block::EMPTY; 2];
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
        (0..6).for_each(|_| blocks[0].visit(simd, 1, worth(-8.0)));
        blocks[1].visit(simd, 2, worth(-4.0));
    });
    let node = edges::View {
        blocks: &blocks,
        moves: 12,
        visits: 7.0,
        estimate: worth(4.0),
        is_root: false,
        stone_value: 0.1,
    };
    let margin = |mixmax| {
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => node.backup(simd, mixmax))
            .margin
    };
    assert_eq!([margin(0.0), margin(1.0)], [-6.0, -4.5]);
}
