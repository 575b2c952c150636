//! The sizes of heap that a network treats alike, beside what the theory says of them.

use std::collections::BTreeMap;

use cairn_core::argmax;
use cairn_net::Model;

use crate::page::Table;

/// Sizes are alike if their factors differ by less than this share of the most that they could,
/// with each channel weighted as the policy weights it.
const ALIKE: f32 = 0.08;

/// The sizes in each class, from 0 up. A size joins the class whose first member is nearest.
fn classes(model: &Model) -> Option<Vec<Vec<usize>>> {
    let factors = model.heap_factors()?;
    let weights = &model.weights[1].values;
    let factor = |size: usize, channel: usize| {
        size.checked_sub(1).map_or(1.0, |row| factors.row(row)[channel])
    };
    let most: f32 = weights.iter().map(|weight| 2.0 * weight.abs()).sum();
    let distance = |a: usize, b: usize| -> f32 {
        weights
            .iter()
            .enumerate()
            .map(|(channel, weight)| (weight * (factor(a, channel) - factor(b, channel))).abs())
            .sum()
    };
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for size in 0..=factors.shape[0] {
        let nearest = classes
            .iter_mut()
            .map(|class| (distance(class[0], size), class))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        match nearest.filter(|(distance, _)| *distance < ALIKE * most) {
            Some((_, class)) => class.push(size),
            None => classes.push(vec![size]),
        }
    }
    Some(classes)
}

/// `grundy` has the number of each size from 0, unless the play is misère.
pub fn table(model: &Model, grundy: Option<&[u32]>) -> Option<Table> {
    let classes = classes(model)?;
    let list =
        |sizes: &[usize]| sizes.iter().map(usize::to_string).collect::<Vec<String>>().join(" ");
    let Some(grundy) = grundy else {
        let rows = classes
            .iter()
            .zip(1..)
            .map(|(sizes, class): (_, u32)| vec![list(sizes), class.to_string()]);
        return Some(Table::new(
            "Heap sizes that the network treats alike. No Grundy number decides misère play",
            &["sizes", "class"],
            rows,
        ));
    };
    // A class stands for its commonest number, and a number's home is the class with most of it.
    let count =
        |sizes: &[usize], number: u32| sizes.iter().filter(|&&size| grundy[size] == number).count();
    let mut homes: BTreeMap<u32, usize> = BTreeMap::new();
    for &number in grundy {
        homes
            .entry(number)
            .or_insert_with(|| argmax(classes.iter().map(|sizes| count(sizes, number))));
    }
    let mut disagreements = 0;
    let mut row = |(class, sizes): (usize, &Vec<usize>)| -> Vec<String> {
        let number = grundy[sizes[argmax(sizes.iter().map(|&size| count(sizes, grundy[size])))]];
        let odd = sizes.iter().filter(|&&size| grundy[size] != number || homes[&number] != class);
        let odd: Vec<String> = odd.map(|&size| format!("✗ {size} has {}", grundy[size])).collect();
        disagreements += odd.len();
        vec![
            list(sizes),
            number.to_string(),
            if homes[&number] == class {
                odd.join(", ")
            } else {
                format!("✗ apart from the other sizes with {number}")
            },
        ]
    };
    let rows: Vec<Vec<String>> = classes.iter().enumerate().map(&mut row).collect();
    let title = format!(
        "Heap sizes that the network treats alike: {} of {} agree with their Grundy numbers",
        grundy.len() - disagreements,
        grundy.len()
    );
    Some(Table::new(&title, &["sizes", "Grundy number", "disagreement"], rows))
}
