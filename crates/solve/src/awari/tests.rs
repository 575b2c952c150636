use std::collections::HashMap;

use cairn_core::{Game, GameExt, Limits, Move, Openings, Position, Purpose, Seat, Stream};
use cairn_games::Board;
use cairn_testkit::{mancala, over_every_path};

use super::oracle::AwariOracle;
use crate::config::SolverConfig;
use crate::oracle::{Oracle, OracleExt, Question};
use crate::solver::Solver;

fn oracle(id: &str) -> AwariOracle {
    let config = SolverConfig::with_memory(1 << 30);
    AwariOracle::new(id.parse().unwrap(), &config)
}

/// Every position of one layer, with the other stones in South's store.
fn layer(oracle: &AwariOracle, stones: usize) -> Vec<Board> {
    let (size, count) = (oracle.game.size, oracle.ranking.count(stones) as usize);
    let position = |index: usize| {
        let mut board = oracle.ranking.position(stones, index);
        assert_eq!(oracle.ranking.index(&board), index);
        board.holes[size.store(Seat::First)] = (size.stones() - stones) as u8;
        board
    };
    (0..count).map(position).collect()
}

#[test]
fn tables_equal_value_iteration_over_the_rules() {
    for id in ["awari:1x6", "awari:2x4", "awari:3x1", "awari:4x1"] {
        let oracle = oracle(id);
        let (game, size) = (oracle.game, oracle.game.size);
        oracle.prepare(&game.start(), &Limits::NONE.start()).unwrap();
        let pits = |board: &Board| {
            [board.mover, board.mover.other()].map(|seat| size.row(board, seat).to_vec())
        };
        let mut known = HashMap::new();
        for stones in 0..=size.stones() {
            // From all zeros, a ply at a time, which is the value if a cycle is worth nothing.
            let boards = layer(&oracle, stones);
            known.extend(boards.iter().map(|board| (pits(board), 0)));
            loop {
                let gain = |board: &Board, mv: Move| {
                    let next = game.play(board, mv);
                    -game.lead(&next) - game.lead(board) - known[&pits(&next)]
                };
                let value = |board: &Board| match game.ending(board) {
                    Some(ending) => ending.margin(board.mover) - game.lead(board),
                    None => game.moves(board).into_iter().map(|mv| gain(board, mv)).max().unwrap(),
                };
                let values: Vec<_> =
                    boards.iter().map(|board| (pits(board), value(board))).collect();
                if values.iter().all(|(pits, value)| known[pits] == *value) {
                    break;
                }
                known.extend(values);
            }
            for board in &boards {
                assert_eq!(
                    oracle.entry(board).unwrap().margin,
                    known[&pits(board)],
                    "{id} {board:?}"
                );
            }
        }
    }
}

#[test]
fn values_respect_the_history() {
    for id in ["awari:2x2", "awari:3x1", "awari:2x3"] {
        let solver = Solver::new(&mancala(id));
        let mut compared = 0;
        for position in (0..25).flat_map(|plies| Openings::new(solver.game(), plies, 1).take(10)) {
            let Some(exact) = over_every_path(&position) else { continue };
            let bounds = solver.oracle().solve(
                &position,
                Question::Margin,
                &mut Limits::nodes(5_000_000).start(),
            );
            assert_eq!(bounds.margin(), Some(exact), "{id} {}", position.line());
            compared += 1;
        }
        assert!(compared > 30, "{id}: {compared}");
    }
}

#[test]
fn perfect_collects_its_margin_rather_than_circle() {
    let oracle = oracle("awari:4x1");
    let (game, mut random) = (oracle.game, Stream::new(1, Purpose::Players, &[]));
    oracle.prepare(&game.start(), &Limits::NONE.start()).unwrap();
    let mut longest = 0;
    for start in (3..=8)
        .flat_map(|stones| layer(&oracle, stones))
        .filter(|board| game.ending(board).is_none())
        .step_by(7)
    {
        let entry = oracle.entry(&start).unwrap();
        longest = longest.max(entry.distance);
        for is_defence_perfect in [true, false] {
            let mut position = Position::new(&game, start);
            while position.ending().is_none() {
                let mv = match position.mover() == start.mover || is_defence_perfect {
                    true => oracle.best_move(&mut position, &mut Limits::NONE.start()).unwrap().0,
                    false => random.pick(&position.legal_moves()),
                };
                position.push(mv);
            }
            let won = position.ending().unwrap().margin(start.mover) - game.lead(&start);
            assert!(
                won == entry.margin || (won > entry.margin && !is_defence_perfect),
                "{start:?}"
            );
        }
    }
    assert!(longest > 20);
}

#[test]
#[ignore = "slow: builds the tables of 16 stones"]
fn the_published_entry_of_romein_and_bal() {
    let oracle = oracle("awari");
    let board = oracle.game.parse_position("1-1-1-1-1-2-4-2-3-0-0-0-16-16-S").unwrap();
    let (mut position, mut budget) = (Position::new(&oracle.game, board), Limits::NONE.start());
    assert_eq!(oracle.solve(&position, Question::Margin, &mut budget).margin(), Some(0));
    let margin = |pit| {
        oracle.after(&mut position, Move::new(pit), Question::Margin, &mut budget).margin().unwrap()
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(margin), [-1, -1, -2, -2, -2, 0]);
}
