//! Principal variation search, deepened until its budget runs out.

use cairn_core::{Budget, Exhausted, Game, Move, Position, Seat};

use super::judge::{Material, PLY};
use super::table::{Entry, Table};
use crate::minimax::MAX_PLIES;

const INFINITY: i32 = i16::MAX as i32;
/// The depth of an entry whose lines all reached the end of the game.
const EXHAUSTIVE: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub struct Found {
    pub best: Move,
    pub score: i32,
    pub depth: i32,
    /// Whether every line that mattered reached the end of the game.
    pub is_exhaustive: bool,
}

pub struct AlphaBeta<'a, G: Game> {
    judge: Material<'a, G>,
    table: &'a Table,
    budget: Budget,
    position: Position<G>,
    root_plies: usize,
    found: Found,
    /// How many lines have stopped short of the end.
    horizons: u64,
    legal: Vec<Move>,
    /// The moves of every node on the current line, each with its cost and its place.
    moves: Vec<(i32, usize, Move)>,
}

impl<'a, G: Game> AlphaBeta<'a, G> {
    pub fn new(position: &'a Position<G>, table: &'a Table, budget: Budget) -> Self {
        let mut judge = Material::new(position.game());
        let legal = position.legal_moves();
        let costs = judge.costs(position.state());
        let cheapest = (0..legal.len()).min_by_key(|&place| costs.of(place)).unwrap_or(0);
        let found = Found {
            best: legal[cheapest],
            score: judge.score(position.state()).into(),
            depth: 0,
            is_exhaustive: false,
        };
        Self {
            judge,
            table,
            budget,
            position: position.clone(),
            root_plies: position.plies(),
            found,
            horizons: 0,
            legal,
            moves: Vec::new(),
        }
    }

    /// Searches to each of `depths` in turn. An unfinished one counts if it has found a better
    /// move.
    pub fn deepen(&mut self, depths: impl Iterator<Item = i32>) -> Found {
        for depth in depths {
            let horizons = self.horizons;
            if self.search(depth, -INFINITY, INFINITY).is_err() {
                break;
            }
            self.found.depth = depth;
            self.found.is_exhaustive = self.horizons == horizons;
            if self.found.is_exhaustive {
                break;
            }
        }
        self.position.rewind(self.root_plies);
        self.found
    }

    /// The root with the expected line played, as far as the table has it.
    pub fn line(&self) -> Position<G> {
        let mut line = self.position.clone();
        let mut next = Some(self.found.best);
        while let Some(mv) = next.filter(|_| line.plies() < self.root_plies + MAX_PLIES as usize) {
            line.push(mv);
            let entry = self.table.get(line.state()).filter(|_| line.ending().is_none());
            next =
                entry.and_then(|entry| line.legal_moves().get(usize::from(entry.best?)).copied());
        }
        line
    }

    fn score_for(
        &mut self,
        seat: Seat,
        depth: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Exhausted> {
        self.budget.spend()?;
        if let Some(ending) = self.position.ending() {
            return Ok(self.judge.ending_score(&ending, seat).into());
        }
        if self.position.mover() == seat {
            self.search(depth, alpha, beta)
        } else {
            Ok(-self.search(depth, -beta, -alpha)?)
        }
    }

    fn search(&mut self, depth: i32, alpha: i32, beta: i32) -> Result<i32, Exhausted> {
        let state = *self.position.state();
        let height = self.position.plies() - self.root_plies;
        let is_leaf = depth <= 0 || height >= MAX_PLIES as usize;
        if is_leaf {
            self.horizons += 1;
            return Ok(self.judge.score(&state).into());
        }
        let entry = self.table.get(&state).unwrap_or_else(|| {
            let entry = Entry::new(self.judge.costs(&state));
            self.table.put(&state, entry);
            entry
        });
        let [lower, upper] = [entry.lower, entry.upper].map(i32::from);
        if height > 0
            && i32::from(entry.depth) >= depth
            && (lower >= beta || upper <= alpha || lower == upper)
        {
            self.horizons += u64::from(entry.depth != EXHAUSTIVE);
            return Ok(if lower >= beta { lower } else { upper });
        }

        let horizons = self.horizons;
        let (score, best) = self.try_moves(&entry, depth, alpha, beta)?;
        self.table.put(
            &state,
            Entry {
                costs: entry.costs,
                lower: if score > alpha { score as i16 } else { -i16::MAX },
                upper: if score < beta { score as i16 } else { i16::MAX },
                depth: if self.horizons == horizons { EXHAUSTIVE } else { depth as u16 },
                best: if score > alpha { u8::try_from(best).ok() } else { entry.best },
            },
        );
        Ok(score)
    }

    /// The best score, and its move's place. The table's move goes first, at the least cost.
    fn try_moves(
        &mut self,
        entry: &Entry,
        depth: i32,
        mut alpha: i32,
        beta: i32,
    ) -> Result<(i32, usize), Exhausted> {
        let mover = self.position.mover();
        let is_root = self.position.plies() == self.root_plies;
        let first = self.moves.len();
        self.legal.clear();
        self.position.game().legal_moves(self.position.state(), &mut self.legal);
        self.moves.extend(
            self.legal
                .iter()
                .enumerate()
                .rev()
                .map(|(place, &mv)| (entry.costs.of(place), place, mv)),
        );
        let is_guess = |place: usize, mv: Move| {
            if is_root { mv == self.found.best } else { entry.best.map(usize::from) == Some(place) }
        };
        self.moves[first..].sort_by_key(|&(cost, place, mv)| (!is_guess(place, mv), cost));
        let least = self.moves[first..].iter().map(|(cost, ..)| *cost).min().unwrap_or(PLY);
        let mut best = (-INFINITY, 0);
        for index in first..self.moves.len() {
            let (cost, place, mv) = self.moves[index];
            self.position.push(mv);
            let mut score = if index == first {
                INFINITY
            } else {
                self.score_for(mover, depth - cost, alpha, alpha + 1)?
            };
            if score > alpha && (index == first || cost > least || score < beta) {
                score = self.score_for(mover, depth - least, alpha, beta)?;
            }
            self.position.pop();
            if score > best.0 {
                best = (score, place);
                if is_root {
                    self.found = Found { best: mv, score, ..self.found };
                }
            }
            alpha = alpha.max(score);
            if alpha >= beta {
                break;
            }
        }
        self.moves.truncate(first);
        Ok(best)
    }
}
