use std::path::Path;

use cairn_core::{Game, GameExt, Limits, Position, Seat};
use cairn_games::{Board, Kalah};
use cairn_search::Minimax;
use cairn_testkit::{brute_force, kalah};

use super::packed::{Packed, PackedRules};
use crate::config::SolverConfig;
use crate::oracle::{Bounds, OracleExt, Question};
use crate::solver::Solver;

/// South's margins for 1, 2, ... stones a pit, with standard and with empty capture.
const SOLVED: [[&[i32]; 2]; 6] = [
    [&[0, -2, 6, -2, 2, 0], &[0, -2, 6, -2, 2, 0]],
    [&[2, -2, -2, -10, 6, 8], &[2, -2, -2, -12, 6, 8]],
    [&[0, 4, 2, 2, 6, -8], &[0, 4, 2, 2, 6, -10]],
    [&[2, 6, 6, 2, 4, 0], &[2, 6, 8, 2, 2, 0]],
    [&[0, 2, 6, 10], &[0, 0, 8, 12]],
    [&[2, 6, 2, 8], &[2, 10, 2, 10]],
];

fn solve(solver: &Solver<Kalah>, state: Board, limits: Limits) -> Bounds {
    solver.oracle().solve(
        &Position::new(solver.game(), state),
        Question::Margin,
        &mut limits.start(),
    )
}

fn with(id: &str, memory_bytes: u64, cache: Option<&Path>) -> Solver<Kalah> {
    let cache = cache.map(Path::to_owned);
    Solver::with_config(
        &kalah(id),
        SolverConfig { cache, ..SolverConfig::with_memory(memory_bytes) },
    )
}

fn check_solved_values(includes: fn(usize) -> bool) {
    for (pits, rules) in (1..).zip(SOLVED) {
        for (option, margins) in ["", ":empty-capture"].into_iter().zip(rules) {
            for (seeds, &margin) in (1..).zip(margins).filter(|(seeds, _)| includes(pits * seeds)) {
                let solver = with(&format!("kalah:{pits}x{seeds}{option}"), 1 << 30, None);
                assert_eq!(
                    solve(&solver, solver.game().start(), Limits::NONE).margin(),
                    Some(margin),
                    "{}",
                    solver.game().id()
                );
            }
        }
    }
}

#[test]
fn small_boards_have_their_known_values() {
    check_solved_values(|stones_a_side| stones_a_side <= 16);
}

#[test]
#[ignore = "takes about a minute"]
fn large_boards_have_their_known_values() {
    check_solved_values(|stones_a_side| stones_a_side > 16);
}

#[test]
fn the_solver_equals_minimax_on_every_position_of_tiny_boards() {
    // With no memory there are no endgame tables, and the transposition table always overflows.
    for memory in [0, 1 << 20] {
        for size in ["1x9", "2x6", "3x2", "4x1", "3x2:empty-capture", "4x1:empty-capture"] {
            let solver = with(&format!("kalah:{size}"), memory, None);
            for (state, margin) in brute_force(solver.game()) {
                assert_eq!(
                    solve(&solver, state, Limits::NONE).margin(),
                    Some(margin),
                    "{size} {state:?}"
                );
            }
        }
    }
}

#[test]
fn wide_boards_and_margins_beyond_a_byte_equal_minimax() {
    let endings = [
        ("kalah:10x1", "0-1-0-0-0-0-2-0-0-1-0-0-0-1-0-0-0-0-2-1-6-6-S"),
        ("kalah:16x1", "0-0-0-0-0-0-0-0-0-0-0-0-1-0-2-1-0-0-0-0-0-0-0-0-0-0-0-0-0-3-0-1-12-12-N"),
        ("kalah:1x127", "1-253-0-0-S"),
        ("kalah:2x50", "1-0-0-199-0-0-S"),
    ];
    for (id, text) in endings {
        let solver = with(id, 64 << 20, None);
        let state = solver.game().parse_position(text).unwrap();
        let mut minimax = Minimax::new(12);
        let found = minimax.search(&Position::new(solver.game(), state), 200, Limits::NONE.start());
        assert_eq!(solve(&solver, state, Limits::NONE).margin(), Some(found.margin), "{id}");
    }
}

#[test]
fn indices_number_the_positions_without_gaps() {
    let rules = PackedRules::<u64>::new(&kalah("kalah:3x2"));
    let mut next = 0;
    for total in 0..8 {
        for stones in 0..=total {
            for own in rules.all_rows(stones) {
                for other in rules.all_rows(total - stones) {
                    assert_eq!(rules.index(Packed { own, other }), (total, next));
                    next += 1;
                }
            }
        }
        assert_eq!(rules.layer(total).end, next);
    }
}

#[test]
fn any_budget_gives_bounds_that_hold() {
    let mut unknown = 0;
    for nodes in [0, 10, 1000, 30_000, 100_000] {
        let solver = with("kalah:6x3", 64 << 20, None);
        let bounds = solve(&solver, solver.game().start(), Limits::nodes(nodes));
        assert!((bounds.lower..=bounds.upper).contains(&2), "{bounds:?}");
        unknown += usize::from(bounds.outcome().is_none());
    }
    assert!(unknown >= 3);
}

#[test]
fn perfect_play_opens_6x3_as_published() {
    let solver = with("kalah:6x3", 64 << 20, None);
    let mut position = Position::start(solver.game());
    let mut budget = Limits::NONE.start();
    let after = |mv| {
        solver.oracle().after(&mut position, mv, Question::Margin, &mut budget).margin().unwrap()
    };
    assert_eq!(
        solver.game().moves(&solver.game().start()).into_iter().map(after).collect::<Vec<_>>(),
        [-14, -16, -10, -2, 2, 0]
    );
    solver.oracle().play_best_line(&mut position, &mut budget);
    assert_eq!(position.ending().unwrap().margin(Seat::First), 2);
}

#[test]
fn damaged_and_misplaced_tables_are_rebuilt() {
    let cache = tempfile::tempdir().unwrap();
    let solve_with_cache = |id| {
        let solver = with(id, 1 << 24, Some(cache.path()));
        solve(&solver, solver.game().start(), Limits::NONE).margin()
    };
    std::thread::scope(|scope| {
        let solvers = ["kalah:6x3", "kalah:6x3", "kalah:6x3:empty-capture"]
            .map(|id| scope.spawn(move || solve_with_cache(id)));
        assert_eq!(solvers.map(|thread| thread.join().unwrap()), [Some(2); 3]);
    });
    let table = |rule: &str| cache.path().join(format!("kalah-6-pits-{rule}/v1-009-stones.bin"));
    let whole = std::fs::read(table("standard")).unwrap();
    let mut flipped = whole.clone();
    flipped[5000] ^= 4;
    for damaged in [flipped, whole[..999].to_vec(), std::fs::read(table("empty-capture")).unwrap()]
    {
        std::fs::write(table("standard"), damaged).unwrap();
        assert_eq!(solve_with_cache("kalah:6x3"), Some(2));
        assert!(std::fs::read(table("standard")).unwrap() == whole);
    }
}
