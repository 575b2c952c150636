use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cairn_core::{
    Game, GameExt, Limits, Move, Openings, Position, Progress, Purpose, Seat, Stop, Stream,
};
use cairn_games::{Board, Mancala};
use cairn_testkit::{mancala, over_every_path};

use super::explored::Explored;
use super::layer::Layer;
use super::oracle::TableOracle;
use super::part::{Key, Part};
use super::retrograde::{Graph, Successor};
use crate::config::SolverConfig;
use crate::general::PATIENCE;
use crate::oracle::{Bounds, Oracle, OracleExt, Question};

fn oracle(id: &str) -> TableOracle {
    TableOracle::new(mancala(id), &SolverConfig::with_memory(1 << 30)).unwrap()
}

fn holds(bounds: Bounds, margin: i32) -> bool {
    (bounds.lower..=bounds.upper).contains(&margin)
}

/// What the tables alone say.
fn look_up(oracle: &TableOracle, position: &Position<Mancala>) -> Bounds {
    oracle.known(&oracle.store.loaded(&Limits::NONE.start()).unwrap(), position, PATIENCE).unwrap()
}

/// An unfinished position with `stones` in play, and stores that leave the result open.
fn ending(game: &Mancala, stones: usize, tuzdyks: [u8; 2], random: &mut Stream) -> Board {
    let size = game.size;
    loop {
        let mut board = Board { tuzdyks, mover: random.pick(&Seat::BOTH), ..Board::EMPTY };
        let mut pits: Vec<usize> = Seat::BOTH.into_iter().flat_map(|s| size.pits_of(s)).collect();
        pits.retain(|&pit| Seat::BOTH.iter().all(|&seat| size.tuzdyk(&board, seat) != Some(pit)));
        for _ in 0..stones {
            board.holes[random.pick(&pits)] += 1;
        }
        let banked = size.stones() - stones;
        let south = (size.stones() / 2).saturating_sub(random.below(stones + 1)).min(banked);
        board.holes[size.store(Seat::First)] = south as u8;
        board.holes[size.store(Seat::Second)] = (banked - south) as u8;
        if game.ending(&board).is_none() {
            return board;
        }
    }
}

/// Every unfinished position of a board, with any stores.
fn whole_board(oracle: &TableOracle) -> Vec<Board> {
    let (game, mut boards) = (oracle.store.family.game, Vec::new());
    let size = game.size;
    for stones in 0..=size.stones() {
        let key = Key { stones: stones as u8, tuzdyks: [0; 2], lead: None };
        let part = Part::new(&oracle.store.family, key);
        for number in 0..part.positions {
            let mut board = part.board(number);
            assert_eq!(part.position(&board, key), number);
            for south in 0..=size.stones() - stones {
                board.holes[size.store(Seat::First)] = south as u8;
                board.holes[size.store(Seat::Second)] = (size.stones() - stones - south) as u8;
                boards.extend(game.ending(&board).is_none().then_some(board));
            }
        }
    }
    boards
}

/// Plain minimax, for a game in which no position comes back.
fn minimax(game: &Mancala, board: Board, known: &mut HashMap<Board, i32>) -> i32 {
    if let Some(ending) = game.ending(&board) {
        return ending.margin(board.mover);
    }
    if let Some(&margin) = known.get(&board) {
        return margin;
    }
    let moves = game.moves(&board).into_iter();
    let best = moves.map(|mv| -minimax(game, game.play(&board, mv), known)).max().unwrap();
    known.insert(board, best);
    best
}

#[test]
fn predecessors_are_the_quiet_moves_taken_back() {
    let parts = [("oware:3x3", 9), ("wari:2x5", 13), ("awari:3x2", 7), ("oware:1x4", 5)];
    for (id, stones) in parts.into_iter().chain([("halusa", 6), ("togyzkumalak", 5)]) {
        let (oracle, key) = (oracle(id), Key { stones, tuzdyks: [0; 2], lead: None });
        let tables = oracle.store.with(key, u64::MAX, &Limits::NONE.start()).unwrap();
        let family = &oracle.store.family;
        let layer = Layer { family, part: &tables[&key].part, smaller: &tables };
        let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
        for here in 0..layer.positions() {
            layer.predecessors(here, |earlier, _| backwards.push((earlier, here)));
            layer.successors(here, |successor| {
                if let Successor::Within { position, .. } = successor {
                    forwards.push((here, position));
                }
            });
        }
        forwards.sort_unstable();
        backwards.sort_unstable();
        assert!(!forwards.is_empty() && forwards == backwards, "{id}");
    }
}

#[test]
fn togyzkumalak_equals_minimax_on_ten_thousand_positions() {
    let (results, margins) = (oracle("togyzkumalak"), oracle("togyzkumalak"));
    let (game, mut random) = (mancala("togyzkumalak"), Stream::new(1, Purpose::Players, &[]));
    for tuzdyks in [[3, 6], [8, 1], [1, 2], [5, 0], [0, 8]] {
        let mut known = HashMap::new();
        for _ in 0..2000 {
            let board = ending(&game, 1 + random.below(5), tuzdyks, &mut random);
            let (position, exact) =
                (Position::new(&game, board), minimax(&game, board, &mut known));
            assert!(results.prepare(&board, &Limits::NONE.start()));
            let bounds = look_up(&results, &position);
            assert_eq!(bounds.outcome(), Bounds::exactly(exact).outcome(), "{position}");
            assert!(holds(bounds, exact), "{position}");
            let mut budget = Limits::NONE.start();
            let bounds = margins.solve(&position, Question::Margin, &mut budget);
            assert_eq!((bounds.margin(), budget.spent()), (Some(exact), 0), "{position}");
        }
    }
}

#[test]
fn bounds_hold_on_whole_small_boards_and_with_history() {
    for id in ["oware:2x2", "oware:3x1", "wari:2x2", "wari:3x1", "awari:2x2"] {
        let (results, margins, game) = (oracle(id), oracle(id), mancala(id));
        assert!(results.prepare(&game.start(), &Limits::NONE.start()));
        let mut explored = Explored::new(1 << 26);
        let mut positions: Vec<Position<Mancala>> =
            whole_board(&results).into_iter().map(|board| Position::new(&game, board)).collect();
        positions.extend((1..25).flat_map(|plies| Openings::new(&game, plies, 1).take(20)));
        let (mut compared, mut decided) = (0, 0);
        for position in positions {
            let Some(exact) = over_every_path(&position) else { continue };
            let name = format!("{id} {}", position.history());
            let mut budget = Limits::nodes(50_000_000).start();
            let found = margins.solve(&position, Question::Margin, &mut budget);
            assert_eq!(found.margin(), Some(exact), "{name}");
            assert!(explored.explore(&game, *position.state(), &budget));
            assert!(holds(explored.known(&position, PATIENCE).unwrap(), exact), "{name}");
            assert!(holds(look_up(&margins, &position), exact), "{name}");
            let bounds = look_up(&results, &position);
            assert!(holds(bounds, exact), "{name}");
            compared += 1;
            decided += usize::from(bounds.outcome().is_some());
        }
        assert!(compared > 30 && 2 * decided > compared, "{id}: {decided} of {compared}");
    }
}

/// Plain minimax over every path of up to `depth` plies, beyond which anything may happen.
fn to_depth(position: &mut Position<Mancala>, depth: u32) -> Bounds {
    if let Some(ending) = position.ending() {
        return Bounds::exactly(ending.margin(position.mover()));
    }
    let mut best = Bounds { lower: -99, upper: if depth == 0 { 99 } else { -99 } };
    for mv in position.legal_moves().into_iter().filter(|_| depth > 0) {
        position.push(mv);
        best = best.or_better(-to_depth(position, depth - 1));
        position.pop();
    }
    best
}

#[test]
fn full_boards_agree_with_minimax_on_ten_thousand_positions() {
    for id in ["oware", "wari", "halusa"] {
        let (results, margins, game) = (oracle(id), oracle(id), mancala(id));
        let (mut random, mut compared) = (Stream::new(1, Purpose::Players, &[]), 0);
        while compared < 10_000 {
            let board = ending(&game, 1 + random.below(5), [0; 2], &mut random);
            let mut position = Position::new(&game, board);
            drop(margins.tables(&board, Question::Margin, &Limits::NONE.start()));
            results.prepare(&board, &Limits::NONE.start());
            for _ in 0..random.below(12) {
                position.push(random.pick(&position.legal_moves()));
                if position.ending().is_some() {
                    position.pop();
                }
            }
            let searched = to_depth(&mut position, 10);
            for bounds in [&results, &margins].map(|oracle| look_up(oracle, &position)) {
                let overlap = bounds.lower.max(searched.lower)..=bounds.upper.min(searched.upper);
                assert!(!overlap.is_empty(), "{id} {}", position.history());
            }
            compared += usize::from(searched.margin().is_some());
        }
    }
}

#[test]
fn awari_equals_value_iteration_over_the_rules() {
    for id in ["awari:1x6", "awari:2x4", "awari:3x1", "awari:4x1"] {
        let (oracle, game) = (oracle(id), mancala(id));
        assert!(oracle.prepare(&game.start(), &Limits::NONE.start()));
        let pits = |board: &Board| {
            [board.mover, board.mover.other()].map(|seat| game.size.row(board, seat).to_vec())
        };
        let mut boards = whole_board(&oracle);
        boards.retain(|board| game.score(board).unwrap()[0] == 0);
        let mut known = HashMap::new();
        for layer in boards.chunk_by(|a, b| game.score(a) == game.score(b)) {
            // From all zeros, a ply at a time, which is the value if a cycle is worth nothing.
            known.extend(layer.iter().map(|board| (pits(board), 0)));
            loop {
                let margin = |board: &Board, mv: Move| {
                    let next = game.play(board, mv);
                    match game.ending(&next) {
                        Some(ending) => ending.margin(board.mover),
                        None => -game.lead(&next) - known[&pits(&next)],
                    }
                };
                let mut values = Vec::new();
                for board in layer {
                    let best = game.moves(board).into_iter().map(|mv| margin(board, mv)).max();
                    values.push((pits(board), best.unwrap() - game.lead(board)));
                }
                if values.iter().all(|(pits, value)| known[pits] == *value) {
                    break;
                }
                known.extend(values);
            }
            for board in layer {
                let margin = look_up(&oracle, &Position::new(&game, *board)).margin();
                assert_eq!(margin, Some(game.lead(board) + known[&pits(board)]), "{id} {board:?}");
            }
        }
    }
}

#[test]
fn the_surest_move_collects_its_bound_rather_than_circle() {
    for (id, stones) in [("awari:4x1", 8), ("oware", 7), ("halusa", 6), ("togyzkumalak", 5)] {
        let (oracle, game) = (oracle(id), mancala(id));
        let (mut random, mut longest) = (Stream::new(1, Purpose::Players, &[]), 0);
        for round in 0..300 {
            let start = ending(&game, stones - round % 3, [0; 2], &mut random);
            assert!(oracle.prepare(&start, &Limits::NONE.start()));
            let mut position = Position::new(&game, start);
            let promised = look_up(&oracle, &position).lower;
            while position.ending().is_none() && position.plies() < 400 {
                let surest = oracle.surest_move(&mut position, &mut Limits::NONE.start()).unwrap();
                let errs = position.mover() != start.mover && round % 2 == 0;
                position.push(if errs { random.pick(&position.legal_moves()) } else { surest.0 });
            }
            match position.ending() {
                Some(ending) => assert!(ending.margin(start.mover) >= promised, "{id} {start:?}"),
                None => assert!(promised < 0, "{id} {start:?}"),
            }
            longest = longest.max(position.plies());
        }
        assert!(longest > 20);
    }
}

#[test]
fn tables_are_left_alone_near_the_ply_cap() {
    let (oracle, game) = (oracle("togyzkumalak"), mancala("togyzkumalak"));
    let board = game.parse_position("0-0-0-0-0-1-0-0-0-1-0-0-0-0-0-0-0-0-80-80-S").unwrap();
    let mut position = Position::new(&game, board);
    assert!(oracle.prepare(&board, &Limits::NONE.start()));
    assert_eq!(look_up(&oracle, &position).margin(), Some(-2));
    while position.plies() < game.ply_cap() - 5 {
        position.push_known(Move::new(0), board);
    }
    let bounds = oracle.solve(&position, Question::Margin, &mut Limits::NONE.start());
    assert_eq!(bounds.margin(), Some(0));
}

#[test]
fn a_build_keeps_to_its_memory_and_goes_on_after_a_stop() {
    let (cache, game) = (tempfile::tempdir().unwrap(), mancala("togyzkumalak"));
    let with = |cache: &Path, memory: u64, progress: Progress| {
        let mut config = SolverConfig::with_memory(memory);
        (config.cache, config.progress) = (Some(cache.into()), progress);
        TableOracle::new(game, &config).unwrap()
    };
    let mut random = Stream::new(1, Purpose::Players, &[]);
    let board = ending(&game, 9, [3, 5], &mut random);
    let (stop, updates) = (Stop::new(), Arc::new(AtomicUsize::new(0)));
    let progress = Progress::new({
        let (stop, updates) = (stop.clone(), Arc::clone(&updates));
        move |_| {
            updates.fetch_add(1, Relaxed);
            stop.raise();
        }
    });
    // Only the table of 9 stones is large enough to show its progress.
    let stopped = with(cache.path(), 1 << 24, progress);
    assert!(!stopped.prepare(&board, &Limits::NONE.until(&stop).start()));
    assert!(updates.load(Relaxed) > 0);
    let file =
        |stones| cache.path().join(format!("togyzkumalak-tuzdyks-5-3/v1-00{stones}-stones.bin"));
    let written = |stones: u8| file(stones).metadata().and_then(|file| file.modified()).ok();
    let before = written(8);
    assert!(before.is_some() && written(9).is_none());

    assert!(
        !with(cache.path(), 4_000_000, Progress::default()).prepare(&board, &Limits::NONE.start())
    );
    let resumed = with(cache.path(), 5_500_000, Progress::default());
    assert!(resumed.prepare(&board, &Limits::NONE.start()));
    assert!(written(8) == before && written(9).is_some());
    // There is no room for a second pair of tuzdyks beside the first.
    assert!(resumed.prepare(&ending(&game, 8, [1, 2], &mut random), &Limits::NONE.start()));
    assert_eq!(resumed.table_stones(), Some(8));
}

#[test]
#[ignore = "slow: builds the tables of 16 stones"]
fn the_published_awari_entry_of_romein_and_bal() {
    let (oracle, game) = (oracle("awari"), mancala("awari"));
    let board = game.parse_position("1-1-1-1-1-2-4-2-3-0-0-0-16-16-S").unwrap();
    let (mut position, mut budget) = (Position::new(&game, board), Limits::NONE.start());
    assert_eq!(oracle.solve(&position, Question::Margin, &mut budget).margin(), Some(0));
    let margin = |pit| {
        oracle.after(&mut position, Move::new(pit), Question::Margin, &mut budget).margin().unwrap()
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(margin), [-1, -1, -2, -2, -2, 0]);
}
