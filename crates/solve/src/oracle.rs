//! The [`Oracle`] trait, and what follows from its bounds.

use cairn_core::{Budget, Game, Move, Outcome, Position, Stream};
use cairn_walk::Goal;

/// What is proved about a player's final margin under perfect play. In a game without a score, the
/// margin is -1, 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The margin is at least this.
    pub lower: i32,
    /// The margin is at most this.
    pub upper: i32,
}

impl Bounds {
    /// A margin that is known.
    pub fn exactly(margin: i32) -> Self {
        Self { lower: margin, upper: margin }
    }

    /// In a game with no score and no draws.
    pub fn of_win(mover_wins: bool) -> Self {
        Self::exactly(if mover_wins { 1 } else { -1 })
    }

    pub(crate) fn plus(self, stones: i32) -> Self {
        Self { lower: self.lower + stones, upper: self.upper + stones }
    }

    /// The bounds of a player who may choose between the two.
    pub(crate) fn or_better(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }

    /// The margin, if it is known.
    pub fn margin(self) -> Option<i32> {
        (self.lower == self.upper).then_some(self.lower)
    }

    /// The result, which is often known before the margin is.
    pub fn outcome(self) -> Option<Outcome> {
        let outcome = Outcome::of_margin(self.lower);
        (outcome == Outcome::of_margin(self.upper)).then_some(outcome)
    }
}

impl std::ops::Neg for Bounds {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lower: -self.upper, upper: -self.lower }
    }
}

/// How much of the answer is wanted. Less is cheaper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// The exact margin.
    Margin,
    /// Whether the margin is at least this.
    AtLeast(i32),
}

impl Question {
    /// Whether `bounds` answer it.
    pub fn is_settled_by(self, bounds: Bounds) -> bool {
        match self {
            Self::Margin => bounds.margin().is_some(),
            Self::AtLeast(margin) => bounds.lower >= margin || bounds.upper < margin,
        }
    }
}

/// Perfect knowledge of one game, as far as a budget reaches.
pub trait Oracle<G: Game>: Send + Sync {
    /// Bounds on the mover's margin in an unfinished position. They settle the question unless the
    /// budget runs out.
    fn bounds(&self, position: &Position<G>, question: Question, budget: &mut Budget) -> Bounds;

    /// The most stones in play at which positions are solved in bulk. By default, all.
    fn reach(&self) -> u32 {
        u32::MAX
    }

    /// The most stones in play in the endgame tables that it has made or read so far.
    fn table_stones(&self) -> Option<u32> {
        None
    }

    /// The most stones in play at which a player uses its endgame tables, if it has any.
    #[doc(hidden)]
    fn player_stones(&self) -> Option<u32> {
        None
    }

    /// Gets the tables that hold a position, however long they take, and says whether it has them.
    /// What such tables leave open depends on history, and more nodes seldom settle it.
    #[doc(hidden)]
    fn prepare(&self, _state: &G::State, _budget: &Budget) -> bool {
        false
    }

    /// Positions of one group share their tables, so they are best solved together.
    #[doc(hidden)]
    fn table_group(&self, _state: &G::State) -> u32 {
        0
    }

    /// Whether it finds the margins of the positions within its reach, or only their results.
    #[doc(hidden)]
    fn knows_margins(&self) -> bool {
        true
    }

    /// Whether it settles all the positions within its reach. If not, the ones that it does settle
    /// are the easy ones, and a player is measured only on the last stages, where it settles all.
    fn is_dependable(&self) -> bool {
        true
    }

    /// The nodes after which it should give a position up, if more would seldom help.
    fn usual_nodes(&self) -> Option<u64> {
        None
    }

    /// A move that takes the best margin, with that margin; `None` if the budget runs out.
    fn best_move(&self, position: &mut Position<G>, budget: &mut Budget) -> Option<(Move, i32)> {
        self.last_best_move(position, budget)
    }

    /// A move that is sure of the best result that can be proved, with the position's bounds. The
    /// move keeps the lower one.
    #[doc(hidden)]
    fn surest_move(
        &self,
        position: &mut Position<G>,
        budget: &mut Budget,
    ) -> Option<(Move, Bounds)> {
        let (mv, margin) = self.best_move(position, budget)?;
        Some((mv, Bounds::exactly(margin)))
    }

    /// Every unfinished position, if the oracle can list them and they are at most `limit`.
    fn all_positions(&self, _limit: usize) -> Option<Vec<G::State>> {
        None
    }

    /// A position drawn uniformly from them all, if the oracle can do that.
    fn any_position(&self, _random: &mut Stream) -> Option<G::State> {
        None
    }

    /// The position's Grundy number, if it has one.
    fn grundy(&self, _state: &G::State) -> Option<u32> {
        None
    }

    /// The reason for the result, for a person to read.
    fn explain(&self, _state: &G::State) -> Option<String> {
        None
    }
}

/// The budget of an oracle that names none of its own.
pub const DEFAULT_NODES: u64 = 2_000_000_000;

impl<G: Game, O: Oracle<G> + ?Sized> OracleExt<G> for O {}

/// What follows from any oracle's bounds.
pub trait OracleExt<G: Game>: Oracle<G> {
    /// The default budget for one position and its moves.
    fn node_budget(&self) -> u64 {
        self.usual_nodes().unwrap_or(DEFAULT_NODES)
    }

    /// The nodes for one of many positions that it may well not settle.
    fn trial_nodes(&self) -> u64 {
        self.node_budget() / 200
    }

    /// Bounds on the mover's margin, in a finished game too.
    fn solve(&self, position: &Position<G>, question: Question, budget: &mut Budget) -> Bounds {
        match position.ending() {
            Some(ending) => Bounds::exactly(ending.margin(position.mover())),
            None => self.bounds(position, question, budget),
        }
    }

    /// Whether perfect play reaches `goal`, unless the budget runs out first.
    fn reaches(&self, position: &Position<G>, goal: Goal, budget: &mut Budget) -> Option<bool> {
        let is_mover = position.mover() == goal.seat;
        let question = Question::AtLeast(if is_mover { goal.margin } else { 1 - goal.margin });
        let bounds = self.solve(position, question, budget);
        let reaches = goal.seat.sees(position.mover(), bounds).lower >= goal.margin;
        question.is_settled_by(bounds).then_some(reaches)
    }

    /// Bounds on the mover's margin if they play `mv`.
    fn after(
        &self,
        position: &mut Position<G>,
        mv: Move,
        question: Question,
        budget: &mut Budget,
    ) -> Bounds {
        let mover = position.mover();
        position.push(mv);
        let question = match question {
            Question::AtLeast(margin) if position.mover() != mover => Question::AtLeast(1 - margin),
            same => same,
        };
        let bounds = mover.sees(position.mover(), self.solve(position, question, budget));
        position.pop();
        bounds
    }

    /// Bounds on the mover's margin if they play `mv`, which seek only the result. Each of the two
    /// questions gets these `nodes`.
    fn result_after(
        &self,
        position: &mut Position<G>,
        mv: Move,
        nodes: u64,
        budget: &Budget,
    ) -> Bounds {
        let [win, draw] = [1, 0].map(|margin| {
            self.after(position, mv, Question::AtLeast(margin), &mut budget.share(nodes))
        });
        Bounds { lower: win.lower.max(draw.lower), upper: win.upper.min(draw.upper) }
    }

    /// The last move that takes the best margin, with that margin; `None` if the budget runs out.
    fn last_best_move(
        &self,
        position: &mut Position<G>,
        budget: &mut Budget,
    ) -> Option<(Move, i32)> {
        let margin = self.solve(position, Question::Margin, budget).margin()?;
        // In mancala the pits near the store are most often best, which saves refuting the others.
        for mv in position.legal_moves().into_iter().rev() {
            let bounds = self.after(position, mv, Question::AtLeast(margin), budget);
            if bounds.lower >= margin {
                return Some((mv, margin));
            }
            if bounds.upper >= margin {
                break;
            }
        }
        None
    }

    /// Plays on with best moves, to the end of the game or of the budget.
    fn play_best_line(&self, position: &mut Position<G>, budget: &mut Budget) {
        while position.ending().is_none()
            && let Some(margin) = self.solve(position, Question::Margin, budget).margin()
        {
            // Any best move will do, and the proof of the margin has usually left one in the
            // tables.
            let is_known_best = |nodes: u64, mv: Move, position: &mut Position<G>| -> bool {
                self.after(position, mv, Question::AtLeast(margin), &mut budget.share(nodes)).lower
                    >= margin
            };
            let moves = position.legal_moves();
            let known = [0, 1000, 100_000].into_iter().find_map(|nodes| {
                moves.iter().copied().find(|&mv| is_known_best(nodes, mv, position))
            });
            let Some(mv) = known.or_else(|| Some(self.best_move(position, budget)?.0)) else {
                return;
            };
            position.push(mv);
        }
    }
}
