//! Pictures of what a network has learned about a game of heaps.

use cairn_core::{Game, Limits, Position, Result, argmax};
use cairn_games::{AnyGame, is_known};
use cairn_net::{Kernel, Model};
use cairn_search::Batch;
use cairn_solve::{OracleExt, Question, Solver};

use crate::classes::{self, Theory};
use crate::figure::{Figure, Plot};
use crate::heatmap::{Grid, Heatmaps};
use crate::page::Table;

/// The most heap sizes and channels that are drawn.
const MAX_SIZE: usize = 31;
const MAX_CHANNELS: usize = 15;
/// What the oracle may spend on one cell of a map. One that it does not settle is left blank.
const MAP_NODES: u64 = 2000;

pub type Pictures = (Vec<Figure>, Option<Table>);

pub fn pictures(model: &Model) -> Result<Pictures> {
    if model.architecture.heap_rule.is_none() {
        return Ok(Pictures::default());
    }
    // The rules of a user's own game are not known here.
    if !is_known(&model.game) {
        return Ok((Vec::new(), classes::table(model, &Theory::default())?));
    }
    let game: AnyGame = model.game.parse()?;
    let solver = Solver::new(&game);
    let layout = game.layout();
    let heaps = places(&game);
    let (heap, largest) = heaps[0];
    let theory = theory(&solver);
    let splitting = layout.heap_moves.and_then(|moves| moves.splitting_stones());

    let mut figures = Vec::new();
    if theory.grundy.is_some() || splitting.is_none() {
        figures.extend(heap_vectors(&solver, model, (heap, largest.min(MAX_SIZE)))?);
    }
    if let [first, second, ..] = heaps[..] {
        let most = splitting.map_or(MAX_SIZE, |stones| MAX_SIZE.min(stones / 2));
        let drawn = [first, second].map(|(heap, size)| (heap, size.min(most)));
        figures.push(value_map(&solver, model, drawn)?);
    }
    Ok((figures, classes::table(model, &theory)?))
}

/// Each cell's place and the most stones that it holds, the largest first.
fn places<G: Game>(game: &G) -> Vec<(usize, usize)> {
    let mut heaps: Vec<(usize, usize)> =
        game.layout().cells.iter().map(|cell| *cell.end() as usize).enumerate().collect();
    heaps.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    heaps
}

/// It is empty for a user's own game, whose notation is not known here.
pub fn theory<G: Game>(solver: &Solver<G>) -> Theory {
    let game = solver.game();
    if !is_known(&game.id()) {
        return Theory::default();
    }
    let (heap, largest) = places(game)[0];
    let number = |size: usize| solver.oracle().grundy(&state(game, &[(heap, size)]).ok()?);
    let ending = |size: usize| {
        let state = state(game, &[(heap, size)]).ok()?;
        Some(game.ending(&state)?.outcome(game.mover(&state)))
    };
    let grundy = (0..=largest).map(number).collect();
    Theory { grundy, endings: (0..=largest).map(ending).collect() }
}

/// The position in which these heaps have these sizes, and the others are empty.
fn state<G: Game>(game: &G, sizes: &[(usize, usize)]) -> Result<G::State> {
    let layout = game.layout();
    let splits = layout.heap_moves.is_some_and(|moves| moves.splitting_stones().is_some());
    let mut cells = vec![String::from("0"); if splits { 2 } else { layout.cells.len() }];
    for &(heap, size) in sizes {
        cells[heap] = size.to_string();
    }
    game.parse_position(&cells.join(","))
}

fn heap_vectors<G: Game>(
    solver: &Solver<G>,
    model: &Model,
    (heap, largest): (usize, usize),
) -> Result<Option<Figure>> {
    let Some(factors) = model.heap_factors() else { return Ok(None) };
    let mut numbers = Vec::new();
    for size in 1..=largest {
        let grundy = solver.oracle().grundy(&state(solver.game(), &[(heap, size)])?);
        numbers.push(grundy.map_or(size, |grundy| grundy as usize));
    }
    let digits = numbers.iter().max().map_or(1, |&most| most.max(1).ilog2() + 1);
    let sign =
        |bits: usize| -> f32 { if bits.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 } };

    // A channel that computes XOR is the parity of some of the digits.
    let likeness = |channel: usize, mask: usize| -> f32 {
        numbers
            .iter()
            .enumerate()
            .map(|(row, number)| factors.row(row)[channel] * sign(number & mask))
            .sum()
    };
    let mut masks: Vec<usize> = (1..1 << digits).collect();
    masks.sort_by_key(|&mask| (mask.count_ones(), std::cmp::Reverse(mask)));
    masks.truncate(MAX_CHANNELS);
    let nearest =
        |&mask: &usize| argmax((0..factors.shape[1]).map(|channel| likeness(channel, mask)));
    let channels: Vec<usize> = masks.iter().map(nearest).collect();
    let places: Vec<usize> = (0..digits).rev().map(|digit| 1 << digit).collect();
    let learned = (0..largest)
        .map(|row| (row + 1, channels.iter().map(|&channel| factors.row(row)[channel]).collect()));
    let binary = (1..)
        .zip(&numbers)
        .map(|(size, number)| (size, places.iter().map(|place| sign(number & place)).collect()));
    let (learned, binary) = (learned.collect(), binary.collect());
    let is_nim = (1..).zip(&numbers).all(|(size, &number)| size == number);
    let counted = if is_nim { "size" } else { "Grundy number" };
    Ok(Some(Figure {
        name: "heap-vectors",
        title: String::from("What the network learned about each heap size"),
        note: format!(
            "Multiplying signs over the heaps computes XOR. Of the {} channels, these are the \
             nearest to each binary digit of the {counted}, and to each combination: 3 is the \
             parity of the digits 2 and 1.",
            factors.shape[1]
        ),
        plot: Plot::Heatmaps(Heatmaps {
            grids: [
                Grid {
                    title: "learned vector",
                    x_label: "nearest channel to the parity of these places",
                    y_label: "heap size",
                    columns: masks,
                    rows: learned,
                },
                Grid {
                    title: "binary digits",
                    x_label: "place",
                    y_label: "heap size",
                    columns: places,
                    rows: binary,
                },
            ],
            split: 0.78,
            ends: Some(["-1, or digit 1", "+1, or digit 0"]),
        }),
    }))
}

fn value_map<G: Game>(
    solver: &Solver<G>,
    model: &Model,
    [across, up]: [(usize, usize); 2],
) -> Result<Figure> {
    let game = solver.game();
    let kernel = Kernel::new(model, game)?;
    let (mut batch, mut evaluator) = (Batch::new(game), kernel.evaluator());
    let mut maps: [Vec<(usize, Vec<f32>)>; 2] = Default::default();
    for y in 0..=up.1 {
        let (mut learned, mut exact) = (Vec::new(), Vec::new());
        for x in 0..=across.1 {
            let position = Position::new(game, state(game, &[(across.0, x), (up.0, y)])?);
            let bounds = solver.oracle().solve(
                &position,
                Question::Margin,
                &mut Limits::nodes(MAP_NODES).start(),
            );
            exact.push(bounds.outcome().map_or(0, |outcome| outcome.sign()) as f32);
            learned.push(match position.ending() {
                Some(_) => exact[x],
                None => {
                    batch.clear();
                    batch.push(game, position.state());
                    batch.evaluate(&mut evaluator);
                    batch.inference(0).estimate.value
                }
            });
        }
        maps[0].push((y, learned));
        maps[1].push((y, exact));
    }
    let grid = |title: &'static str, rows: Vec<(usize, Vec<f32>)>| -> Grid {
        Grid {
            title,
            x_label: "stones in one heap",
            y_label: "stones in another",
            columns: (0..=across.1).collect(),
            rows,
        }
    };
    let [learned, exact] = maps;
    Ok(Figure {
        name: "value-map",
        title: String::from("The value of two heaps, for the mover"),
        note: format!(
            "The network alone after iteration {}, with every other heap empty.",
            model.iteration
        ),
        plot: Plot::Heatmaps(Heatmaps {
            grids: [grid("network", learned), grid("exact", exact)],
            split: 0.5,
            ends: Some(["loss", "win"]),
        }),
    })
}
