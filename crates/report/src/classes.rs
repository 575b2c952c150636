//! The sizes of heap that a network treats alike, beside what the theory says of them.

use cairn_core::{Game, Outcome, Result, argmax};
use cairn_games::Nim;
use cairn_net::{Kernel, Model};
use cairn_search::{Evaluator, Inferences, Inputs};

use crate::page::Table;

/// The largest heap that a run's report lists.
const MAX_SIZE: usize = 255;
/// The largest heap that every size is tried beside.
const MAX_BESIDE: usize = 1023;
/// About the most sums of three heaps that are tried, which takes a fraction of a second.
const MAX_SUMS: usize = 100_000;

/// What the rules say of one heap of each size from 0, where they are known.
#[derive(Default)]
pub struct Theory {
    /// Unless the play is misère.
    pub grundy: Option<Vec<u32>>,
    /// The mover's result, for a heap that has no move.
    pub endings: Vec<Option<Outcome>>,
}

/// The other heaps beside which each size is tried.
pub struct Trials {
    /// The largest size, and the largest that is tried as one of two other heaps.
    largest: usize,
    largest_paired: usize,
    others: Vec<[usize; 2]>,
}

impl Trials {
    /// No sum has more heaps than the network's board.
    pub fn of(model: &Model, largest: usize) -> Self {
        let heaps = model.architecture.cells.len();
        let largest_single = if heaps > 1 { largest.min(MAX_BESIDE) } else { 0 };
        let fitting = (2 * MAX_SUMS / (largest + 1)).isqrt();
        let largest_paired = if heaps > 2 { largest.min(fitting) } else { 0 };
        let mut others: Vec<[usize; 2]> = (0..=largest_single).map(|size| [size, 0]).collect();
        for larger in 1..=largest_paired {
            others.extend((1..=larger).map(|smaller| [larger, smaller]));
        }
        Self { largest, largest_paired, others }
    }

    pub fn description(&self) -> String {
        match (self.others.len(), self.largest_paired) {
            (1, _) => String::from("alone"),
            (_, 0) => String::from("alone and beside any one heap"),
            (_, size) => format!("alone, beside any one heap and beside any two of up to {size}"),
        }
    }
}

/// Names the winner of a sum of three heaps, as the network sees it.
pub struct Judge<'a> {
    kernel: Kernel,
    theory: &'a Theory,
}

impl<'a> Judge<'a> {
    pub fn new(model: &Model, theory: &'a Theory, trials: &Trials) -> Result<Self> {
        // A value depends on the sizes alone, so Nim's board can hold the heaps of any game.
        let board: Nim = format!("nim:{0},{0},{0}", trials.largest).parse()?;
        let mut model = model.clone();
        model.architecture.heap_rule = board.layout().heap_rule;
        Ok(Self { kernel: Kernel::new(&model, &board)?, theory })
    }

    /// Whether the mover wins each of `sums`.
    pub fn wins(&self, sums: impl Iterator<Item = [usize; 3]> + Clone) -> Vec<bool> {
        let (mut inputs, mut inferences) = (Inputs::new(3), Inferences::default());
        for sum in sums.clone() {
            inputs.push_cells(&sum.map(|stones| stones as i16));
        }
        self.kernel.evaluator().evaluate(&inputs, &mut inferences);
        let ending = |size: usize| self.theory.endings.get(size).copied().flatten();
        let mut wins = Vec::new();
        for (sum, estimate) in sums.zip(&inferences.estimates) {
            // The network is never asked about a game that is over.
            wins.push(match sum.map(ending) {
                [Some(result), Some(_), Some(_)] => result == Outcome::Win,
                _ => estimate.value > 0.0,
            });
        }
        wins
    }

    /// The sizes in each class, from 0 up. Two sizes share one if the network names the same
    /// winner for both in every sum that is tried.
    pub fn classes(&self, trials: &Trials) -> Vec<Vec<usize>> {
        let mut classes: Vec<(Vec<bool>, Vec<usize>)> = Vec::new();
        for size in 0..=trials.largest {
            let wins = self.wins(trials.others.iter().map(|&[a, b]| [size, a, b]));
            match classes.iter_mut().find(|(known, _)| *known == wins) {
                Some((_, sizes)) => sizes.push(size),
                None => classes.push((wins, vec![size])),
            }
        }
        classes.into_iter().map(|(_, sizes)| sizes).collect()
    }
}

/// `None` unless the model is a `heaps` net.
pub fn table(model: &Model, theory: &Theory) -> Result<Option<Table>> {
    if model.heap_factors().is_none() {
        return Ok(None);
    }
    let trials = Trials::of(model, model.architecture.largest_heap().min(MAX_SIZE));
    let classes = Judge::new(model, theory, &trials)?.classes(&trials);
    let title = format!("Heap sizes that the network treats alike, {}", trials.description());
    if let Some(grundy) = &theory.grundy {
        return Ok(Some(beside_grundy(&title, &classes, grundy)));
    }
    let mut rows = Vec::new();
    for (index, sizes) in classes.iter().enumerate() {
        rows.push(vec![list(sizes), (index + 1).to_string()]);
    }
    Ok(Some(Table::new(&title, &["sizes", "class"], rows)))
}

fn beside_grundy(title: &str, classes: &[Vec<usize>], grundy: &[u32]) -> Table {
    let count =
        |sizes: &[usize], number: u32| sizes.iter().filter(|&&size| grundy[size] == number).count();
    let (mut rows, mut agreeing) = (Vec::new(), 0);
    for (class, sizes) in classes.iter().enumerate() {
        // A class stands for its commonest number, and a number's home is the class with most of
        // it.
        let number = grundy[sizes[argmax(sizes.iter().map(|&size| count(sizes, grundy[size])))]];
        let home = argmax(classes.iter().map(|sizes| count(sizes, number)));
        let mut faults = Vec::new();
        if home == class {
            agreeing += count(sizes, number);
            for &size in sizes.iter().filter(|&&size| grundy[size] != number) {
                faults.push(format!("✗ {size} has {}", grundy[size]));
            }
        } else {
            faults.push(format!("✗ apart from the other sizes with {number}"));
        }
        rows.push(vec![list(sizes), number.to_string(), faults.join(", ")]);
    }
    let total: usize = classes.iter().map(Vec::len).sum();
    let title = format!("{title}: {agreeing} of {total} agree with their Grundy numbers");
    Table::new(&title, &["sizes", "Grundy number", "disagreement"], rows)
}

pub fn list(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<String>>().join(" ")
}
