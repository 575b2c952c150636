//! The ways in which a test's positions are divided.

use std::ops::Range;

use cairn_core::{Game, GameExt, Seat};
use cairn_run::HeldOut;
use cairn_solve::Solver;

/// Games are cut into three stages, or into five if each then spans this many stones.
const STAGE_STONES: u32 = 7;
/// The most groups by a number of heaps or by the largest, and by Grundy number.
const HEAP_GROUPS: u32 = 5;
const GRUNDY_GROUPS: u32 = 16;
/// Where the groups by the best move's margin begin, and those by the number of good moves.
const MARGINS: [u32; 6] = [0, 1, 3, 5, 9, 17];
const GOOD_MOVES: [u32; 4] = [1, 2, 3, 4];

/// Each group's name, with the places of its positions.
pub type Division = Vec<(String, Vec<usize>)>;

/// The least and the greatest of some values.
pub type Extent = (u32, u32);

pub fn extent(values: impl Iterator<Item = u32> + Clone) -> Extent {
    (values.clone().min().unwrap_or(0), values.max().unwrap_or(0))
}

/// `count` equal ranges, or one for each value if there are no more.
fn ranges((least, most): Extent, count: u32) -> Vec<Range<u32>> {
    let start = |index: u32| least + (most + 1 - least) * index / count;
    (0..count).map(|index| start(index)..start(index + 1)).collect()
}

/// The stones in play in each stage, the ending first.
pub fn stages<G: Game>(game: &G, (least, most): Extent) -> Vec<Range<u32>> {
    let is_long = game.keeps_score() && most + 1 - least >= 5 * STAGE_STONES;
    ranges((least, most), if is_long { 5 } else { 3 })
}

fn by_range(values: &[u32], count: u32, name: impl Fn(u32, u32) -> String) -> Division {
    divide(values, ranges(extent(values.iter().copied()), count), name)
}

fn divide(values: &[u32], ranges: Vec<Range<u32>>, name: impl Fn(u32, u32) -> String) -> Division {
    let mut division = Vec::new();
    for range in ranges {
        let members: Vec<usize> =
            (0..values.len()).filter(|&place| range.contains(&values[place])).collect();
        if !members.is_empty() {
            division.push((name(range.start, range.end - 1), members));
        }
    }
    division
}

/// The opening first.
pub fn by_stage<G: Game>(game: &G, states: &[G::State], extent: Extent) -> Division {
    let stones: Vec<u32> = states.iter().map(|state| game.stones_in_play(state)).collect();
    let name = |least: u32, most: u32| match most - least {
        0 => format!("{least} stones"),
        _ => format!("{least} to {most} stones"),
    };
    let mut division = divide(&stones, stages(game, extent), name);
    division.reverse();
    division
}

/// Divides the places that have a value at `starts`. The last group has no end.
fn by_starts(values: &[Option<u32>], starts: &[u32], name: impl Fn(&str) -> String) -> Division {
    let ends = starts[1..].iter().copied().chain([u32::MAX]);
    let ranges = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
    let values: Vec<u32> = values.iter().map(|value| value.unwrap_or(u32::MAX)).collect();
    divide(&values, ranges, |least, most| match most - least {
        0 => name(&least.to_string()),
        _ if most + 1 == u32::MAX => name(&format!("{least} or more")),
        _ => name(&format!("{least} to {most}")),
    })
}

/// `margins` has the best move's margin in each decisive position.
pub fn by_closeness(margins: &[Option<u32>]) -> Division {
    by_starts(margins, &MARGINS, |stones| match stones {
        "0" => String::from("drawn"),
        _ => format!("won by {stones}"),
    })
}

/// `counts` has the number of moves that keep the result in each decisive position.
pub fn by_good_moves(counts: &[Option<u32>]) -> Division {
    by_starts(counts, &GOOD_MOVES, |count| match count {
        "1" => String::from("1 good move"),
        _ => format!("{count} good moves"),
    })
}

/// Nim's notation names no mover, so all its positions have one seat, and there is no division.
pub fn by_seat<G: Game>(game: &G, states: &[G::State]) -> Division {
    let seats: Vec<u32> = states.iter().map(|state| game.mover(state).index() as u32).collect();
    let groups =
        by_range(&seats, 2, |seat, _| format!("{} player", Seat::BOTH[seat as usize].name()));
    if groups.len() == 2 { groups } else { Vec::new() }
}

pub fn by_heaps<G: Game>(solver: &Solver<G>, states: &[G::State]) -> Division {
    let layout = solver.game().layout();
    if layout.heap_rule.is_none() {
        return Vec::new();
    }
    let mut cells = vec![0; layout.cells.len()];
    let (mut counts, mut largest) = (Vec::new(), Vec::new());
    for state in states {
        solver.game().encode(state, &mut cells);
        counts.push(cells.iter().filter(|&&size| size > 0).count() as u32);
        largest.push(cells.iter().copied().max().unwrap_or(0) as u32);
    }
    let numbers: Option<Vec<u32>> =
        states.iter().map(|state| solver.oracle().grundy(state)).collect();
    let named = |label: &'static str| {
        move |least: u32, most: u32| {
            if least == most {
                format!("{label} {least}")
            } else {
                format!("{label} {least} to {most}")
            }
        }
    };
    [
        by_range(&counts, HEAP_GROUPS, named("heaps:")),
        by_range(&largest, HEAP_GROUPS, named("largest heap:")),
        by_range(&numbers.unwrap_or_default(), GRUNDY_GROUPS, named("Grundy value:")),
    ]
    .concat()
}

pub fn by_holding<G: Game>(game: &G, states: &[G::State], held_out: HeldOut) -> Division {
    let flags: Vec<u32> =
        states.iter().map(|state| held_out.contains(game, state).into()).collect();
    by_range(&flags, 2, |flag, _| String::from(["not held out", "held out"][flag as usize]))
}
