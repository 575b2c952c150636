//! Pictures of what a network has learned about a game of heaps.

use super::figure::{Figure, Plot};
use super::heatmap::{Grid, Heatmaps};
use crate::error::Result;
use crate::evaluator::Batch;
use crate::game::{Game, History};
use crate::games::{Kit, Visitor, visit};
use crate::net::{Kernel, Model};
use crate::oracle::{DEFAULT_BUDGET, OracleExt, Question, Resources};
use crate::search::argmax;

/// The most heap sizes and channels that are drawn.
const MAX_SIZE: usize = 31;
const MAX_CHANNELS: usize = 15;

pub fn figures(model: &Model) -> Result<Vec<Figure>> {
    if model.architecture.heap_rule.is_none() {
        return Ok(Vec::new());
    }
    visit(&model.game, &Resources::default(), Insight(model))
}

struct Insight<'a>(&'a Model);

impl Visitor for Insight<'_> {
    type Output = Vec<Figure>;

    fn visit<G: Game>(self, kit: Kit<G>) -> Result<Vec<Figure>> {
        let mut heaps: Vec<(usize, usize)> = kit
            .game
            .layout()
            .cells
            .iter()
            .map(|cell| (*cell.end() as usize).min(MAX_SIZE))
            .enumerate()
            .collect();
        heaps.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        let vectors = heap_vectors(&kit, self.0, heaps[0])?;
        let values =
            heaps.get(1).map(|&second| value_map(&kit, self.0, [heaps[0], second])).transpose()?;
        Ok(vectors.into_iter().chain(values).collect())
    }
}

/// The position in which these heaps have these sizes, and the others are empty.
fn position<G: Game>(game: &G, sizes: &[(usize, usize)]) -> Result<G::State> {
    let mut cells = vec![String::from("0"); game.layout().cells.len()];
    sizes.iter().for_each(|&(heap, size)| cells[heap] = size.to_string());
    game.parse_position(&cells.join(","))
}

fn heap_vectors<G: Game>(
    kit: &Kit<G>,
    model: &Model,
    (heap, largest): (usize, usize),
) -> Result<Option<Figure>> {
    let Some(factors) = model.heap_factors() else { return Ok(None) };
    let number = |size: usize| -> Result<usize> {
        Ok(kit
            .oracle
            .grundy(&position(&kit.game, &[(heap, size)])?)
            .map_or(size, |grundy| grundy as usize))
    };
    let numbers: Vec<usize> = (1..=largest).map(number).collect::<Result<_>>()?;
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
    Ok(Some(Figure {
        name: "heap-vectors",
        title: String::from("What the network learned about each heap size"),
        note: format!(
            "Multiplying signs over the heaps computes XOR. Of the {} channels, these are the nearest \
             to each binary digit and to each combination: 12 is the parity of the digits 8 and 4.",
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
            ends: ["-1, or digit 1", "+1, or digit 0"],
        }),
    }))
}

fn value_map<G: Game>(
    kit: &Kit<G>,
    model: &Model,
    [across, up]: [(usize, usize); 2],
) -> Result<Figure> {
    let game = &kit.game;
    let kernel = Kernel::new(model, game)?;
    let (mut batch, mut evaluator) = (Batch::new(game), kernel.evaluator());
    let mut maps: [Vec<(usize, Vec<f32>)>; 2] = Default::default();
    for y in 0..=up.1 {
        let (mut learned, mut exact) = (Vec::new(), Vec::new());
        for x in 0..=across.1 {
            let history = History::new(game, position(game, &[(across.0, x), (up.0, y)])?);
            let bounds = kit.oracle.solve(&history, Question::Margin, &mut DEFAULT_BUDGET.start());
            exact.push(bounds.outcome().map_or(0, |outcome| outcome.sign()) as f32);
            learned.push(match history.ending() {
                Some(_) => exact[x],
                None => {
                    batch.clear();
                    batch.push(game, history.state());
                    batch.evaluate(&mut evaluator);
                    batch.prediction(0).estimate.value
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
            ends: ["loss", "win"],
        }),
    })
}
