//! The classical opponent: alpha-beta on the score difference, with iterative deepening, move
//! ordering and a transposition table.

use std::hash::BuildHasher;

use cairn_core::{Budget, Exhausted, Game, Limits, Move, Position, Result, Seat};
use rustc_hash::FxBuildHasher;

/// The deepest search, in plies. It bounds the recursion.
pub const MAX_PLIES: u32 = 200;
/// Added to the margin of a finished game, so that a win outranks any lead.
const WIN: i32 = 100_000;
const INFINITY: i32 = 2 * WIN;

/// What a search concluded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinimaxResult {
    /// The first of the best moves.
    pub best: Move,
    /// The mover's lead at the horizon, or final margin.
    pub margin: i32,
    /// Whether the best line ends the game.
    pub decided: bool,
    /// The deepest search that was finished.
    pub depth: u32,
    /// Whether the budget ran out first.
    pub cut_short: bool,
}

#[derive(Clone, Copy)]
struct Entry<S> {
    state: S,
    /// Entries of earlier searches are ignored, so that a position always gets the same move.
    search: u32,
    depth: u32,
    /// Absent where the score depends on how the position was reached.
    bounds: Option<(i32, i32)>,
    exhaustive: bool,
    best: Move,
}

pub struct Minimax<G: Game> {
    table: Vec<Option<Entry<G::State>>>,
    search: u32,
    moves: Vec<Move>,
    /// The moves of every node on the current line, each with its rank.
    children: Vec<(i32, Move)>,
    /// How many lines have stopped at the horizon.
    horizons: u64,
    budget: Budget,
}

impl<G: Game> Minimax<G> {
    /// A searcher with a table that suits `depth`.
    pub fn new(depth: u32) -> Self {
        Self {
            table: vec![None; 1 << (depth + 6).min(18)],
            search: 0,
            moves: Vec::new(),
            children: Vec::new(),
            horizons: 0,
            budget: Limits::nodes(0).start(),
        }
    }

    /// Searches an unfinished position one ply deeper at a time, up to `depth` plies.
    pub fn search(&mut self, position: &Position<G>, depth: u32, budget: Budget) -> MinimaxResult {
        self.search += 1;
        self.children.clear();
        // The first ply is free, so that there is always a move.
        self.budget = Limits::NONE.start();
        let mut budget = Some(budget);
        let mut position = position.clone();
        let moves = position.legal_moves();
        let mut result =
            MinimaxResult { best: moves[0], margin: 0, decided: false, depth: 0, cut_short: false };
        for depth in 1..=depth.min(MAX_PLIES) {
            let horizons = self.horizons;
            let Ok((best, score)) = self.root(&mut position, &moves, result.best, depth) else {
                return MinimaxResult { cut_short: true, ..result };
            };
            let exhaustive = self.horizons == horizons;
            let margin = if score.abs() > WIN { score - WIN * score.signum() } else { score };
            let decided = exhaustive || score.abs() > WIN;
            result = MinimaxResult { best, margin, decided, depth, cut_short: false };
            if exhaustive {
                break;
            }
            if let Some(budget) = budget.take() {
                self.budget = budget;
            }
        }
        result
    }

    /// Tries `guess` first, yet returns the first of the best moves in the game's own order.
    fn root(
        &mut self,
        position: &mut Position<G>,
        moves: &[Move],
        guess: Move,
        depth: u32,
    ) -> Result<(Move, i32), Exhausted> {
        let mover = position.mover();
        let (mut best, mut best_index, mut best_score) = (guess, 0, -INFINITY);
        let (first, rest): (Vec<_>, Vec<_>) = moves.iter().enumerate().partition(|m| *m.1 == guess);
        for (index, &mv) in first.into_iter().chain(rest) {
            let to_beat = if index < best_index { best_score - 1 } else { best_score };
            position.push(mv);
            let score = self.score_for(mover, position, depth - 1, to_beat, INFINITY)?;
            position.pop();
            if score > to_beat {
                (best, best_index, best_score) = (mv, index, score);
            }
        }
        Ok((best, best_score))
    }

    #[inline]
    fn score_for(
        &mut self,
        seat: Seat,
        position: &mut Position<G>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Exhausted> {
        self.budget.spend()?;
        if let Some(ending) = position.ending() {
            return Ok(ending.margin(seat) + WIN * ending.outcome(seat).sign());
        }
        let mover = position.mover();
        let score = if depth == 0 {
            self.horizons += 1;
            position.game().advantage(position.state())
        } else if mover == seat {
            self.alpha_beta(position, depth, alpha, beta)?
        } else {
            self.alpha_beta(position, depth, -beta, -alpha)?
        };
        Ok(seat.sees(mover, score))
    }

    fn alpha_beta(
        &mut self,
        position: &mut Position<G>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Exhausted> {
        let (state, mover) = (*position.state(), position.mover());
        let slot = FxBuildHasher.hash_one(state) as usize & (self.table.len() - 1);
        let entry = self.table[slot].filter(|e| e.search == self.search && e.state == state);
        let is_path_independent =
            position.is_fresh() && position.plies() + (depth as usize) < position.game().ply_cap();
        // A deeper entry would make the score differ from plain minimax at this depth.
        if let Some(entry) = entry.filter(|entry| is_path_independent && entry.holds_at(depth))
            && let Some((lower, upper)) = entry.bounds
            && (lower >= beta || upper <= alpha || lower == upper)
        {
            self.horizons += u64::from(!entry.exhaustive);
            return Ok(if lower >= beta { lower } else { upper });
        }

        let (first, horizons) = (self.children.len(), self.horizons);
        push_children(position, entry.map(|entry| entry.best), &mut self.moves, &mut self.children);
        let (mut best, mut best_score) = (self.children[first].1, -INFINITY);
        for index in first..self.children.len() {
            let (_, mv) = self.children[index];
            position.push(mv);
            let score = self.score_for(mover, position, depth - 1, alpha.max(best_score), beta)?;
            position.pop();
            if score > best_score {
                (best, best_score) = (mv, score);
            }
            if score >= beta {
                break;
            }
        }
        self.children.truncate(first);

        let lower = if best_score > alpha { best_score } else { -INFINITY };
        let upper = if best_score < beta { best_score } else { INFINITY };
        let (bounds, exhaustive) =
            (is_path_independent.then_some((lower, upper)), self.horizons == horizons);
        self.table[slot] =
            Some(Entry { state, search: self.search, depth, bounds, exhaustive, best });
        Ok(best_score)
    }
}

/// Appends a position's moves, each with its rank: `guess` first, then extra turns,
/// then by stones won. `moves` is working memory.
pub fn push_children<G: Game>(
    position: &Position<G>,
    guess: Option<Move>,
    moves: &mut Vec<Move>,
    children: &mut Vec<(i32, Move)>,
) {
    let (game, state, mover) = (position.game(), position.state(), position.mover());
    let first = children.len();
    moves.clear();
    game.legal_moves(state, moves);
    children.extend(moves.iter().rev().map(|&mv| {
        let next = game.play(state, mv);
        let lead = mover.sees(game.mover(&next), game.advantage(&next));
        let again = i32::from(game.mover(&next) == mover);
        (if guess == Some(mv) { INFINITY } else { lead + 1000 * again }, mv)
    }));
    children[first..].sort_by_key(|child| -child.0);
}

impl<S> Entry<S> {
    /// A search that saw only finished games holds at every greater depth too.
    fn holds_at(&self, depth: u32) -> bool {
        self.depth == depth || (self.exhaustive && self.depth < depth)
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::{GameExt, Openings, Outcome, argmax};
    use cairn_testkit::{Loop, brute_force, kalah, nim};

    use super::*;

    fn plain<G: Game>(position: &mut Position<G>, seat: Seat, depth: u32) -> Vec<i32> {
        let moves = position.legal_moves();
        let score = |mv| {
            position.push(mv);
            let score = match position.ending() {
                Some(ending) => ending.margin(seat) + WIN * ending.outcome(seat).sign(),
                None if depth == 1 => {
                    seat.sees(position.mover(), position.game().lead(position.state()))
                }
                None => {
                    let mover = position.mover();
                    seat.sees(mover, plain(position, mover, depth - 1).into_iter().max().unwrap())
                }
            };
            position.pop();
            score
        };
        moves.into_iter().map(score).collect()
    }

    fn equals_plain_minimax<G: Game>(game: &G, plies: usize, depth: u32) {
        let mut minimax = Minimax::new(depth);
        for mut position in Openings::new(game, plies, 1).take(40) {
            let found = minimax.search(&position, depth, Limits::NONE.start());
            let mover = position.mover();
            assert_eq!(
                found.best,
                position.legal_moves()[argmax(plain(&mut position, mover, depth))]
            );
        }
    }

    #[test]
    fn ordering_and_the_table_never_change_the_move() {
        equals_plain_minimax(&kalah("kalah:6x4"), 6, 6);
        equals_plain_minimax(&kalah("kalah:4x2"), 5, 10);
        equals_plain_minimax(&nim("nim:1,2,3,4"), 1, 6);
    }

    #[test]
    fn minimax_keeps_the_exact_result_through_extra_turns() {
        let game = kalah("kalah:3x2");
        let mut minimax = Minimax::new(8);
        for (state, margin) in
            brute_force(&game).into_iter().filter(|(state, _)| game.ending(state).is_none())
        {
            let found = minimax.search(&Position::new(&game, state), 100, Limits::NONE.start());
            assert!(found.decided);
            assert_eq!(Outcome::of_margin(found.margin), Outcome::of_margin(margin));
        }
    }

    #[test]
    fn a_budget_ends_the_search_and_the_depth_reached_is_told() {
        let game = kalah("kalah:6x6");
        let position = Position::start(&game);
        let cut = Minimax::new(12).search(&position, 100, Limits::nodes(20_000).start());
        assert!(cut.cut_short && (4..20).contains(&cut.depth), "{cut:?}");
        assert_eq!(
            Minimax::new(12).search(&position, cut.depth, Limits::NONE.start()).best,
            cut.best
        );
        assert_eq!(Minimax::new(12).search(&position, 100, Limits::nodes(0).start()).depth, 1);
    }

    #[test]
    fn a_repetition_is_a_finished_game() {
        let game = Loop { ends_on_repetition: true, ply_cap: 1000 };
        let found =
            Minimax::new(8).search(&Position::start(&game), 100, Limits::nodes(1000).start());
        assert_eq!((found.decided, found.margin, found.depth), (true, 0, 2));
    }
}
