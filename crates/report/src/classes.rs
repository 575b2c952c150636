//! The sizes of heap that a network treats alike, beside what the theory says of them.

use std::collections::BTreeMap;

use cairn_core::argmax;
use cairn_net::Model;

use crate::page::Table;

/// Sizes are alike from this correlation of their profiles. In trained nets, sizes with one Grundy
/// number were measured at 0.65 or more, and others at 0.4 or less.
const ALIKE: f32 = 0.5;

/// For each size from 0, how gladly the policy leaves it beside a heap of each size, centred and
/// of length 1. The vectors themselves differ in many ways that have no bearing on play.
fn profiles(model: &Model) -> Option<Vec<Vec<f32>>> {
    let factors = model.heap_factors()?;
    let weights = &model.weights[1].values;
    let empty = vec![1.0; weights.len()];
    let row = |size: usize| size.checked_sub(1).map_or(&empty[..], |row| factors.row(row));
    let logit = |a: usize, b: usize| -> f32 {
        row(a).iter().zip(row(b)).zip(weights).map(|((a, b), weight)| a * b * weight).sum()
    };
    let profile = |size: usize| -> Vec<f32> {
        let logits: Vec<f32> = (0..=factors.shape[0]).map(|other| logit(size, other)).collect();
        let mean = logits.iter().sum::<f32>() / logits.len() as f32;
        let length = logits.iter().map(|logit| (logit - mean).powi(2)).sum::<f32>().sqrt();
        logits.iter().map(|logit| (logit - mean) / length.max(f32::MIN_POSITIVE)).collect()
    };
    Some((0..=factors.shape[0]).map(profile).collect())
}

/// The sizes in each class, from 0 up. A size joins the class whose first member is most like it.
fn classes(model: &Model) -> Option<Vec<Vec<usize>>> {
    let profiles = profiles(model)?;
    let correlation = |a: usize, b: usize| -> f32 {
        profiles[a].iter().zip(&profiles[b]).map(|(a, b)| a * b).sum()
    };
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for size in 0..profiles.len() {
        let likest = classes
            .iter_mut()
            .map(|class| (correlation(class[0], size), class))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match likest.filter(|(correlation, _)| *correlation >= ALIKE) {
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
