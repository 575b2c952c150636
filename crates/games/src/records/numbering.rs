//! Move numbers, and whether those of a record fit its moves.

use cairn_core::{Error, Game, Position, Result, Seat, excerpt};

use super::written::{Dots, Word};

/// What one move number covers. A record keeps to one of these.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    /// A turn of the first player and the reply to it, with any extra moves.
    Round,
    /// Two plies, whoever makes them.
    Pair,
    Turn,
    Ply,
}

/// The move number of each ply, and of the one that would come next.
fn numbers<G: Game>(position: &Position<G>, unit: Unit) -> Vec<usize> {
    let mut numbers = Vec::new();
    let mut number = 0;
    let mut last_mover = None;
    for (ply, state) in position.states().iter().enumerate() {
        let mover = position.game().mover(state);
        let is_new_turn = last_mover != Some(mover);
        number += usize::from(match unit {
            Unit::Round => ply == 0 || (is_new_turn && mover == Seat::First),
            Unit::Pair => ply % 2 == 0,
            Unit::Turn => is_new_turn,
            Unit::Ply => true,
        });
        numbers.push(number);
        last_mover = Some(mover);
    }
    numbers
}

/// Each ply's move number, which covers a turn of the first player and the reply to it.
pub fn move_numbers<G: Game>(position: &Position<G>) -> Vec<usize> {
    let mut numbers = numbers(position, Unit::Round);
    numbers.pop();
    numbers
}

/// A move number of a record, and the ply that it stands before.
pub struct Numbered<'a> {
    pub ply: usize,
    pub word: &'a Word,
}

/// What a record's numbers exceed Cairn's by. A game from another position may begin at any number.
fn offset<G: Game>(position: &Position<G>, numbers: &[usize], first: &Numbered<'_>) -> usize {
    if position.states()[0] == position.game().start() {
        return 0;
    }
    let written: u32 = first.word.text.parse().unwrap_or(0);
    (written as usize).saturating_sub(numbers[first.ply])
}

/// Whether digits and dots after the last move are the next number, and not a move and a full stop.
pub fn is_due<G: Game>(position: &Position<G>, earlier: &[Numbered<'_>], word: &Word) -> bool {
    let ply = position.plies();
    let Some(first) = earlier.first() else { return word.text == "1" && ply == 0 };
    if earlier.last().is_some_and(|last| last.ply == ply) {
        return false;
    }
    if position.ending().is_some() {
        // The rules need not say who would move next.
        return earlier.iter().any(|last| is_successor(last.word, word));
    }
    let numbers = numbers(position, Unit::Round);
    let is_placed = match word.dots {
        Dots::Ellipsis => position.mover() == Seat::Second,
        _ => ply > 0 && numbers[ply - 1] != numbers[ply],
    };
    is_placed && word.text.parse() == Ok(numbers[ply] + offset(position, &numbers, first))
}

fn is_successor(last: &Word, word: &Word) -> bool {
    last.text.parse::<u32>().is_ok_and(|last| word.text.parse() == Ok(u64::from(last) + 1))
}

/// Checks a record's numbers against the moves that were played from it.
pub fn check_numbers<G: Game>(position: &Position<G>, written: &[Numbered<'_>]) -> Result<()> {
    let mut latest = 0;
    for unit in [Unit::Round, Unit::Pair, Unit::Turn, Unit::Ply] {
        let Some(ply) = first_misfit(position, written, unit) else { return Ok(()) };
        latest = latest.max(ply);
    }
    let Numbered { ply, word } = written.iter().rfind(|at| at.ply <= latest).unwrap_or(&written[0]);
    let cause =
        if *ply < latest { "has too many moves" } else { "does not fit the moves before it" };
    Err(Error::input(format!(
        "line {}, move {}: number {} {cause}; a move or a number is missing, extra or mistyped",
        word.line,
        latest + 1,
        excerpt(&word.text)
    )))
}

/// The first ply whose number is wrong or missing, if each number covers a `unit`.
fn first_misfit<G: Game>(
    position: &Position<G>,
    written: &[Numbered<'_>],
    unit: Unit,
) -> Option<usize> {
    let (game, numbers) = (position.game(), numbers(position, unit));
    let offset = offset(position, &numbers, written.first()?);
    let mut rest = written.iter().peekable();
    let mut last_written = 0;
    let mut is_sparse = false;
    for (ply, state) in position.states().iter().enumerate() {
        let number = numbers[ply] + offset;
        let is_new = ply == 0 || numbers[ply - 1] != numbers[ply];
        while let Some(Numbered { word, .. }) = rest.next_if(|next| next.ply == ply) {
            let is_placed = match word.dots {
                Dots::Ellipsis => game.mover(state) == Seat::Second,
                _ => is_new || last_written == number,
            };
            if !is_placed || word.text.parse() != Ok(number) {
                return Some(ply);
            }
            last_written = number;
        }
        if last_written != number && is_new && ply < position.plies() {
            // PGN may leave numbers out. But where only the last is missing, it has lost its dot
            // or the round before it has a move too many.
            let has_lost_dot =
                game.format_move(state, position.played()[ply]) == number.to_string();
            let is_last = !is_sparse && rest.peek().is_none();
            if unit != Unit::Round || (is_last && (written.len() > 1 || has_lost_dot)) {
                return Some(ply);
            }
            is_sparse = true;
        }
    }
    None
}
