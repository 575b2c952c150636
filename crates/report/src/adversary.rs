//! The chart of the adversary's rounds.

use cairn_run::AdversaryRow;
use cairn_stats::Interval;

use crate::curves::chart;
use crate::figure::Figure;
use crate::lines::{Lines, Series};
use crate::work::Work;

/// The foot of the axis, where a count of zero is drawn apart from a count of one.
const FOOT: f64 = 0.4;

/// `None` if there has been no round.
pub fn figure(rounds: &[AdversaryRow]) -> Option<Figure> {
    let curve = |name: &str, colour: usize, column: fn(&AdversaryRow) -> Option<u64>| {
        let mut points = Vec::new();
        for (number, round) in (1..).zip(rounds) {
            if let Some(count) = column(round) {
                points.push((Work::of_count((number) as f64), Interval::exactly(count as f64)));
            }
        }
        Series::curve(name, colour, points)
    };
    let curves = vec![
        curve("positions examined", 2, |round| Some(round.examined)),
        curve("positions in the strategy", 0, |round| round.positions),
        curve("corrections", 1, |round| round.corrections),
    ];
    let note = "Each round tries every defence, and corrects the network's moves that give the \
        result away. A round that runs out of positions finds no strategy. A count of zero is \
        drawn at the foot.";
    let lines = Lines::new("positions", &[FOOT], curves)?.over_rounds();
    chart("adversary", "The adversary's rounds", note.into(), Some(lines))
}

#[cfg(test)]
mod tests {
    use cairn_run::Log;

    use super::*;

    #[test]
    fn each_round_has_the_counts_that_it_logged() {
        let log = "iteration,verdict,examined,positions,corrections\n\
            5,too_large,9000,,\n9,corrected,4000,700,12\n10,unbeatable,3000,650,0\n";
        let rendered = figure(&AdversaryRow::parse(log).unwrap()).unwrap().render().unwrap();
        let csv = String::from_utf8(rendered.csv).unwrap();
        let corrections: Vec<&str> = csv.lines().filter(|row| row.starts_with("corr")).collect();
        assert_eq!(corrections, ["corrections,2.0,12.0,12.0,12.0", "corrections,3.0,0.0,0.0,0.0"]);
        assert!(csv.starts_with("series,round,value,low,high\npositions examined,1.0,9000.0,"));
        assert!(figure(&[]).is_none());
    }
}
