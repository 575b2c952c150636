//! A board as HTML, for the page of `serve`, a review and a notebook alike.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_core::{Game, Move, Picture, Pit, Seat};
use maud::{Markup, html};

pub const BOARD_CSS: &str = include_str!("board.css");
/// A pit draws no more stones than this, beside their number.
const PIT_STONES: usize = 12;
/// Nor does a heap whose stones cannot be clicked.
const HEAP_STONES: usize = 120;

/// The board, with a button for each of `moves`. A button's `data-move` is its move's notation.
///
/// Where a move takes stones from within a heap, it is named by the stones at its two ends. Each of
/// those lists in `data-ends` the places of the other ends, with the moves: `3=h1:3+16 4=h1:3+15`.
pub fn board_html<G: Game>(game: &G, state: &G::State, moves: &[Move]) -> String {
    let name = |mv: Move| game.format_move(state, mv);
    let painter = Painter { mover: game.mover(state), moves, name: &name };
    painter.board(&game.picture(state, moves)).into_string()
}

/// The board after each step of a move's sowing.
pub fn sowing_html<G: Game>(game: &G, state: &G::State, mv: Move) -> Vec<String> {
    let painter = Painter { mover: game.mover(state), moves: &[], name: &|_| String::new() };
    game.animation(state, mv).iter().map(|picture| painter.board(picture).into_string()).collect()
}

fn side(seat: Seat) -> &'static str {
    ["South", "North"][seat.index()]
}

struct Painter<'a> {
    mover: Seat,
    moves: &'a [Move],
    name: &'a dyn Fn(Move) -> String,
}

impl Painter<'_> {
    fn board(&self, picture: &Picture) -> Markup {
        match picture {
            Picture::Pits { rows, stores, directions } => {
                let pits: Vec<&Pit> = rows.iter().flatten().collect();
                html! {
                    div.cairn-board.pits style={ "--pits:" (rows[0].len()) } {
                        (self.side(Seat::Second, directions[1], &pits))
                        div.holes {
                            @if let Some([left, _]) = stores { (store(*left)) }
                            div.rows { @for pit in &pits { (self.pit(pit)) } }
                            @if let Some([_, right]) = stores { (store(*right)) }
                        }
                        (self.side(Seat::First, directions[0], &pits))
                    }
                }
            }
            Picture::Heaps { heaps, takes_from_the_end } => html! {
                div.cairn-board.heaps {
                    @for (number, (size, moves)) in (1..).zip(heaps) {
                        div.heap {
                            span.name { small { "Heap " (number) } " " b { (size) } }
                            span.stones { (self.stones(number, *size, moves, *takes_from_the_end)) }
                        }
                    }
                }
            },
            Picture::Text(text) => html! {
                div.cairn-board.text { pre { (text) } (self.buttons(self.moves)) }
            },
        }
    }

    /// The strip that names a player. The mover's has the moves that belong to no pit.
    fn side(&self, seat: Seat, direction: &str, pits: &[&Pit]) -> Markup {
        let mut others = self.moves.to_vec();
        others.retain(|&mv| seat == self.mover && pits.iter().all(|pit| pit.mv != Some(mv)));
        let tuzdyk = pits.iter().find(|pit| pit.is_tuzdyk && pit.owner != seat);
        html! {
            div.side.(seat.name()) {
                b { (side(seat)) }
                " "
                @if !others.is_empty() {
                    (self.buttons(&others))
                } @else if let Some(pit) = tuzdyk {
                    span { "owns the tuzdyk in " (side(pit.owner)) "'s pit " (pit.number) }
                } @else {
                    span { (direction) }
                }
            }
        }
    }

    fn buttons(&self, moves: &[Move]) -> Markup {
        html! {
            @for &mv in moves {
                @let name = (self.name)(mv);
                button.other data-move=(name) {
                    @match name.as_str() {
                        "cw" => "Clockwise",
                        "ccw" => "Anticlockwise",
                        other => (other),
                    }
                }
            }
        }
    }

    fn pit(&self, pit: &Pit) -> Markup {
        let owner = if pit.is_tuzdyk { pit.owner.other() } else { pit.owner };
        let inside = html! {
            i aria-hidden="true" { ("•".repeat(usize::from(pit.stones).min(PIT_STONES))) }
            b { @if pit.is_tuzdyk { "X" } @else { (pit.stones) } }
            small { (pit.number) }
        };
        let is_top = pit.owner == Seat::Second;
        let label = format!("{}'s pit {}, with {}", side(pit.owner), pit.number, pit.stones);
        html! {
            @if let Some(mv) = pit.mv {
                button.pit.(owner.name()).top[is_top].prey[owner != self.mover]
                    data-move=((self.name)(mv)) aria-label=(label) { (inside) }
            } @else {
                span.pit.(owner.name()).top[is_top] { (inside) }
            }
        }
    }

    /// One click takes a stone and those after it, or splits the heap before the stone.
    fn stones(
        &self,
        number: usize,
        size: usize,
        moves: &[(Move, Range<usize>)],
        takes_from_the_end: bool,
    ) -> Markup {
        let drawn = if moves.is_empty() { size.min(HEAP_STONES) } else { size };
        let mut clicks = vec![None; drawn];
        let mut ends = vec![BTreeMap::new(); drawn];
        for (mv, taken) in moves {
            let name = (self.name)(*mv);
            if takes_from_the_end || taken.is_empty() {
                clicks[taken.start] = Some(name);
            } else {
                let [first, last] = [taken.start, taken.end - 1];
                ends[first].insert(last, format!("{last}={name}"));
                ends[last].insert(first, format!("{first}={name}"));
            }
        }
        html! {
            @for (place, (click, ends)) in (1..).zip(clicks.into_iter().zip(ends)) {
                @let label = format!("Stone {place} of heap {number}");
                @let ends: Vec<String> = ends.into_values().collect();
                @if let Some(name) = click {
                    button.stone data-move=(name) aria-label=(label) {}
                } @else if !ends.is_empty() {
                    button.stone data-ends=(ends.join(" ")) aria-label=(label) {}
                } @else {
                    i.stone {}
                }
            }
            @if drawn < size { "…" }
        }
    }
}

fn store((seat, stones): (Seat, u16)) -> Markup {
    html! { div.store.(seat.name()) { small { (side(seat)) } b { (stones) } } }
}
