//! The page on reviewed games: a board to step through, how each game swung, and what each move
//! cost.

use std::path::{Path, PathBuf};

use cairn_core::{Game, Position, Result, Seat};
use cairn_eval::{Assessment, Mark, Review, ReviewedMove};
use cairn_games::records::read_move;
use cairn_stats::Interval;
use maud::{Markup, PreEscaped, html};

use crate::board::board_html;
use crate::canvas::BLACK;
use crate::curves::chart;
use crate::figure::Figure;
use crate::lines::{Lines, Point, Series};
use crate::page::{Section, Table};
use crate::publish::publish;
use crate::work::Work;

pub struct ReviewedGame {
    pub title: String,
    pub players: [String; 2],
    pub review: Review,
    /// Before each move, and after the last.
    boards: Vec<String>,
    /// For each move, the moves of any better line, each with the board after it.
    better_lines: Vec<Vec<(String, String)>>,
}

impl ReviewedGame {
    pub fn new<G: Game>(
        title: String,
        players: [String; 2],
        game: &Position<G>,
        review: Review,
    ) -> Self {
        let boards =
            game.states().iter().map(|state| board_html(game.game(), state, &[])).collect();
        let better_lines = review.moves.iter().map(|mv| better_line(game, mv)).collect();
        Self { title, players, review, boards, better_lines }
    }

    /// `review.js` shows one board and one comment at a time.
    fn viewer(&self) -> Markup {
        let [south, north] = &self.players;
        html! {
            div.viewer tabindex="0" aria-label="The game; the arrow keys step through it" {
                div {
                    p.player { (north) }
                    div.shown { (PreEscaped(&self.boards[0])) }
                    p.player { (south) }
                    p.steps {
                        button data-step="-1" { "Back" } " " button data-step="1" { "Forward" }
                    }
                    p.comment aria-live="polite" {}
                    p.better {}
                }
                div.moves {
                    @for (mv, line) in self.review.moves.iter().zip(&self.better_lines) {
                        button.marked[mv.mark.is_some()] data-comment=(mv.comment()) {
                            (mv.title())
                            @for (written, board) in line {
                                template data-move=(written) { (PreEscaped(board)) }
                            }
                        }
                    }
                }
                @for board in &self.boards { template { (PreEscaped(board)) } }
            }
        }
    }
}

fn better_line<G: Game>(game: &Position<G>, mv: &ReviewedMove) -> Vec<(String, String)> {
    let Some(line) = &mv.better_line else { return Vec::new() };
    let mut position = game.clone();
    position.rewind(mv.ply - 1);
    let mut steps = Vec::new();
    for word in line.split_whitespace() {
        let Ok(mv) = read_move(&position, word) else { break };
        position.push(mv);
        steps.push((word.to_owned(), board_html(game.game(), position.state(), &[])));
    }
    steps
}

/// Writes `charts/` and the page, and returns the page's path. `player` is who was asked.
pub fn write_reviews(games: &[ReviewedGame], player: &str, out: &Path) -> Result<PathBuf> {
    let section = |game: &ReviewedGame| -> Section {
        let ReviewedGame { title, players, review, .. } = game;
        let mut section = Section::titled(title.clone());
        section.facts =
            Seat::BOTH.map(|seat| (players[seat.index()].clone(), review.summary(seat))).into();
        section.viewer = Some(game.viewer());
        section.figures.extend(figures(game, player).into_iter().flatten());
        let rows = review.moves.iter().map(|mv| mv.cells(players));
        let title = format!("Every move, with the prospects before it for {}", players[0]);
        section
            .tables
            .push(Table { folded: true, ..Table::new(&title, &ReviewedMove::COLUMNS, rows) });
        section
    };
    publish(&games.iter().map(section).collect::<Vec<Section>>(), out)
}

fn figures(
    ReviewedGame { players, review, .. }: &ReviewedGame,
    player: &str,
) -> [Option<Figure>; 2] {
    // A reply lies half way to the next number.
    let number = |ply: usize| {
        review
            .moves
            .get(ply.wrapping_sub(1))
            .map_or(0.5, |mv| mv.number as f64 + 0.5 * mv.mover.index() as f64)
    };
    let curve = |measure: &dyn Fn(&Assessment) -> Option<f64>| -> Vec<Point> {
        let point = |(ply, assessment): (usize, &Assessment)| -> Option<Point> {
            let value = Seat::First.sees(assessment.mover, measure(assessment)?);
            Some((Work::of_move(ply, number(ply)), Interval::exactly(value)))
        };
        review.assessments.iter().enumerate().filter_map(point).collect()
    };
    let values = curve(&|assessment| Some(assessment.value.into()));
    let marks = |(seat, colour): (Seat, usize)| -> Series {
        let errors =
            review.moves.iter().filter(|mv| mv.mover == seat && mv.mark >= Some(Mark::Mistake));
        let name = format!("mistakes of {}", players[seat.index()]);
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
    let by_ply = |lines: Lines| -> Lines { lines.over_moves() };
    [
        chart(
            "swing",
            "The game's swing",
            format!("For {}: 1 is a certain win, and -1 a certain loss.", players[0]),
            Lines::new("value", &[-1.0, 1.0], swing).map(by_ply),
        ),
        chart(
            "margin",
            "The margin in stones",
            format!("For {}: expected at the end, and banked so far.", players[0]),
            Lines::new("stones", &[0.0], margins).map(by_ply),
        ),
    ]
}
