//! A board as HTML, for the page of `serve`, a review and a notebook alike.

use cairn_core::{Game, Move, Seat};
use cairn_games::{Picture, Pit, picture, sowing};
use maud::{Markup, html};

pub const BOARD_CSS: &str = include_str!("board.css");
/// A pit draws no more stones than this, beside their number, and a heap no more than that.
const PIT_STONES: usize = 12;
const HEAP_STONES: usize = 120;

/// The board, with a button for each of `moves`. A button's `data-move` is its move's notation.
pub fn board_html<G: Game>(game: &G, state: &G::State, moves: &[Move]) -> String {
    let picture = picture(game, state, moves);
    let on_board = |mv: &Move| match &picture {
        Picture::Pits { rows, .. } => rows.iter().flatten().any(|pit| pit.mv == Some(*mv)),
        Picture::Heaps { .. } => true,
        Picture::Text(_) => false,
    };
    let name = |mv: Move| game.format_move(state, mv);
    let others: Vec<String> = moves.iter().filter(|mv| !on_board(mv)).map(|&mv| name(mv)).collect();
    html! {
        (draw(&picture, &name))
        @if !others.is_empty() { div.cairn-others { @for name in others { button data-move=(name) { (name) } } } }
    }.into_string()
}

/// The board after each step of a move's sowing.
pub fn sowing_html<G: Game>(game: &G, state: &G::State, mv: Move) -> Vec<String> {
    sowing(game, state, mv)
        .iter()
        .map(|picture| draw(picture, &|_| String::new()).into_string())
        .collect()
}

fn side(seat: Seat) -> &'static str {
    ["South", "North"][seat.index()]
}

fn draw(picture: &Picture, name: &dyn Fn(Move) -> String) -> Markup {
    let store =
        |(seat, stones): (Seat, u16)| html! { div.store { small { (side(seat)) } b { (stones) } } };
    match picture {
        Picture::Pits { rows, stores } => html! {
            div.cairn-board.pits style=(format!("--pits:{}", rows[0].len())) {
                @if let Some([left, _]) = stores { (store(*left)) }
                div.rows { @for pit in rows.iter().flatten() { (draw_pit(pit, name)) } }
                @if let Some([_, right]) = stores { (store(*right)) }
            }
        },
        Picture::Heaps { heaps, takes_from_the_end } => html! {
            div.cairn-board.heaps {
                @for (number, (size, moves)) in (1..).zip(heaps) {
                    div.heap {
                        span.name { "h" (number) " " b { (size) } }
                        (draw_heap(*size, &moves.iter().map(|&mv| name(mv)).collect::<Vec<String>>(), *takes_from_the_end))
                    }
                }
            }
        },
        Picture::Text(text) => html! { pre.cairn-board { (text) } },
    }
}

fn draw_pit(pit: &Pit, name: &dyn Fn(Move) -> String) -> Markup {
    let inside = html! {
        i aria-hidden="true" { ("•".repeat(usize::from(pit.stones).min(PIT_STONES))) }
        b { @if pit.is_tuzdyk { "X" } @else { (pit.stones) } }
        small { (pit.number) }
    };
    let class = if pit.owner == Seat::First { "pit" } else { "pit north" };
    match pit.mv {
        Some(mv) => html! {
            button class=(class) data-move=(name(mv)) aria-label=(format!("{}'s pit {}, with {}", side(pit.owner), pit.number, pit.stones)) { (inside) }
        },
        None => html! { span class=(class) { (inside) } },
    }
}

/// In Nim a stone is the move that takes it and those after it. Elsewhere moves have buttons.
fn draw_heap(size: usize, moves: &[String], takes_from_the_end: bool) -> Markup {
    let are_stones = takes_from_the_end && size <= HEAP_STONES;
    let taking =
        |count: usize| moves.iter().find(|name| are_stones && name.ends_with(&format!("-{count}")));
    html! {
        span.stones {
            @for count in (1..=size.min(HEAP_STONES)).rev() {
                @if let Some(name) = taking(count) { button.stone data-move=(name) aria-label=(name) {} } @else { i.stone {} }
            }
        }
        @if !are_stones && !moves.is_empty() {
            span.cairn-others { @for name in moves { button data-move=(name) aria-label=(name) { (name.trim_start_matches(|c: char| c == 'h' || c.is_ascii_digit()).trim_start_matches(':')) } } }
        }
    }
}
