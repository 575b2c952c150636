//! The report on reviewed games: how each swung, and what each move cost.

use std::path::{Path, PathBuf};

use cairn_core::{Result, Seat};
use cairn_eval::{Assessment, Mark, Review, ReviewedMove};
use cairn_stats::Interval;

use crate::canvas::BLACK;
use crate::curves::chart;
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series};
use crate::page::{Section, Table};
use crate::publish::publish;
use crate::work::Work;

/// Writes `charts/` and the page for games with their titles, and returns the page's path.
pub fn write_reviews(games: &[(String, Review)], player: &str, out: &Path) -> Result<PathBuf> {
    let section = |(title, review): &(String, Review)| -> Section {
        let mut section = Section::titled(title.clone());
        section.facts = Seat::BOTH
            .map(|seat| (format!("The {} player", seat.name()), review.summary(seat)))
            .into();
        section.figures.extend(figures(review, player).into_iter().flatten());
        let rows = review.moves.iter().map(ReviewedMove::cells);
        section.tables.push(Table {
            folded: games.len() > 1,
            ..Table::new("Moves", &ReviewedMove::COLUMNS, rows)
        });
        section
    };
    publish(&games.iter().map(section).collect::<Vec<Section>>(), out)
}

fn figures(review: &Review, player: &str) -> [Option<Figure>; 2] {
    let curve = |measure: &dyn Fn(&Assessment) -> Option<f64>| -> Vec<Point> {
        let point = |(ply, assessment): (usize, &Assessment)| -> Option<Point> {
            let value = Seat::First.sees(assessment.mover, measure(assessment)?);
            Some((Work([ply as f64; 5]), Interval::exactly(value)))
        };
        review.assessments.iter().enumerate().filter_map(point).collect()
    };
    let values = curve(&|assessment| Some(assessment.value.into()));
    let marks = |(seat, colour): (Seat, usize)| -> Series {
        let errors =
            review.moves.iter().filter(|mv| mv.mover == seat && mv.mark >= Some(Mark::Mistake));
        let name = format!("mistakes of the {} player", seat.name());
        Series::marks(name, colour, errors.map(|mv| values[mv.ply]).collect())
    };
    let mut swing: Vec<Series> = [(Seat::First, 1), (Seat::Second, 2)].map(marks).into();
    let results = curve(&|assessment| Some(assessment.proved?.outcome()?.sign().into()));
    swing.push(Series { dashed: true, ..Series::curve("exact result", BLACK, results) });
    swing.push(Series::curve(player, 0, values));

    let exact =
        curve(&|assessment| assessment.lead.and(assessment.proved?.margin()).map(f64::from));
    let margins = vec![
        Series { dashed: true, ..Series::curve("exact margin", BLACK, exact) },
        Series::curve(player, 0, curve(&|assessment| assessment.margin.map(f64::from))),
        Series::curve("lead in the stores", 4, curve(&|assessment| assessment.lead.map(f64::from))),
    ];
    let by_ply = |lines: Lines| -> Lines { lines.over("plies played") };
    [
        chart(
            "swing",
            "The game's swing",
            String::from("For the first player: 1 is a certain win, and -1 a certain loss."),
            Lines::new("value", &[-1.0, 1.0], swing).map(by_ply),
        ),
        chart(
            "margin",
            "The margin in stones",
            String::from("For the first player: expected at the end, and banked so far."),
            Lines::new("stones", &[0.0], margins).map(by_ply),
        ),
    ]
}
