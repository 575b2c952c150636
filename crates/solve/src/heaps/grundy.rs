//! Grundy numbers, and the sum that decides a position.

/// The number of each heap up to `largest`: the least that no move from it reaches. `options` is
/// given a size, and tells of the two heaps that each move leaves.
pub fn grundy_numbers(
    largest: usize,
    options: impl Fn(usize, &mut dyn FnMut(usize, usize)),
) -> Vec<usize> {
    let mut numbers: Vec<usize> = Vec::new();
    let mut reached = Vec::new();
    for size in 0..=largest {
        reached.clear();
        options(size, &mut |smaller, larger| reached.push(numbers[smaller] ^ numbers[larger]));
        reached.sort_unstable();
        reached.dedup();
        numbers
            .push((0..).zip(&reached).take_while(|(number, reached)| number == *reached).count());
    }
    numbers
}

/// The heaps' numbers in binary, above their XOR. `names_sizes` says whose number each is.
pub fn written_sum(sizes: &[usize], numbers: &[usize], names_sizes: bool) -> String {
    let digits = sizes.iter().map(|&size| numbers[size]).max().unwrap_or(0).max(1).ilog2() + 1;
    let row = |label: &str, number: usize| -> String {
        let bits: String = (0..digits).rev().map(|bit| [" 0", " 1"][number >> bit & 1]).collect();
        format!("  {label:<5}{number:>5} {bits}")
    };
    let heap = |(heap, &size): (usize, &usize)| -> String {
        let row = row(&format!("h{}", heap + 1), numbers[size]);
        if names_sizes { format!("{row}   the Grundy number of {size}") } else { row }
    };
    let mut lines: Vec<String> = sizes.iter().enumerate().map(heap).collect();
    lines.push(format!("  {}", "-".repeat(11 + 2 * digits as usize)));
    lines.push(row("XOR", sizes.iter().fold(0, |xor, &size| xor ^ numbers[size])));
    lines.join("\n")
}
