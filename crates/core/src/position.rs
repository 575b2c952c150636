//! A game in progress: the one place that knows about repetition and the ply cap.

use std::fmt;

use crate::error::{Result, excerpt};
use crate::game::{Game, GameExt};
use crate::require;
use crate::vocabulary::{Ending, Move, Seat};

/// A state of a game with the moves that led to it, which decide repetitions and the ply cap.
#[derive(Clone)]
pub struct Position<G: Game> {
    game: G,
    /// Never empty: the start, then the position after each move.
    states: Vec<G::State>,
    moves: Vec<Move>,
}

impl<G: Game> Position<G> {
    /// The position in which games begin.
    pub fn start(game: &G) -> Self {
        Self::new(game, game.start())
    }

    /// A state with no moves before it.
    pub fn new(game: &G, state: G::State) -> Self {
        Self { game: game.clone(), states: vec![state], moves: Vec::new() }
    }

    /// Reads a position in the game's notation, or fails with what was expected.
    pub fn parse(game: &G, text: &str) -> Result<Self> {
        Ok(Self::new(game, game.parse_position(text)?))
    }

    /// The position after a move in notation. It fails unless the move is legal.
    pub fn play(&self, text: &str) -> Result<Self> {
        self.check_goes_on(text)?;
        let mut next = self.clone();
        next.push(self.game.parse_move(self.state(), text.trim())?);
        Ok(next)
    }

    /// Refuses `text`, which would follow the end of the game, and says why that has come.
    #[doc(hidden)]
    pub fn check_goes_on(&self, text: &str) -> Result<()> {
        let cause = || self.ending_cause().map(|cause| format!(": {cause}")).unwrap_or_default();
        require!(
            self.ending().is_none(),
            "`{}` follows the end of the game{}",
            excerpt(text),
            cause()
        );
        Ok(())
    }

    /// Why a finished game ended, if the rules say.
    #[doc(hidden)]
    pub fn ending_cause(&self) -> Option<String> {
        match self.game.ending(self.state()) {
            Some(_) => self
                .game
                .ending_cause(&self.states[self.plies().checked_sub(1)?], *self.moves.last()?),
            None if self.is_capped() => Some(String::from("it has reached its ply cap")),
            None => self.ending().map(|_| String::from("the position has occurred before")),
        }
    }

    /// Refuses a position that belongs to another game than `game`, such as another board's.
    #[doc(hidden)]
    pub fn check_game(&self, game: &G) -> Result<()> {
        let [own, wanted] = [&self.game, game].map(G::id);
        require!(own == wanted, "{self} is a position of {own}, not of {wanted}");
        Ok(())
    }

    /// Begins again from `start`, keeping the memory.
    #[doc(hidden)]
    pub fn restart(&mut self, start: G::State) {
        self.rewind(0);
        self.states[0] = start;
    }

    /// The same moves in `game`, whose states `convert` gives.
    #[doc(hidden)]
    pub fn convert<H: Game>(
        &self,
        game: H,
        convert: impl Fn(&G::State) -> H::State,
    ) -> Position<H> {
        Position {
            game,
            states: self.states.iter().map(convert).collect(),
            moves: self.moves.clone(),
        }
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The board as it stands.
    #[inline]
    pub fn state(&self) -> &G::State {
        &self.states[self.moves.len()]
    }

    #[doc(hidden)]
    pub fn states(&self) -> &[G::State] {
        &self.states
    }

    /// The moves so far.
    pub fn played(&self) -> &[Move] {
        &self.moves
    }

    /// The number of moves so far.
    pub fn plies(&self) -> usize {
        self.moves.len()
    }

    /// Who moves next.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.game.mover(self.state())
    }

    /// The legal moves of an unfinished position.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.game.moves(self.state())
    }

    /// The legal moves, which are none once the game is over.
    pub fn open_moves(&self) -> Vec<Move> {
        if self.ending().is_some() { Vec::new() } else { self.legal_moves() }
    }

    /// The stones of the first and the second player, in a game that keeps score.
    pub fn score(&self) -> Option<[f32; 2]> {
        match self.ending() {
            Some(ending) => ending.score(),
            None => Some(self.game.score(self.state())?.map(f32::from)),
        }
    }

    /// Plays a move in place. It must be legal, which is not checked.
    #[inline]
    pub fn push(&mut self, mv: Move) {
        self.push_known(mv, self.game.play(self.state(), mv));
    }

    /// Plays a move whose result is already known.
    #[inline]
    #[doc(hidden)]
    pub fn push_known(&mut self, mv: Move, result: G::State) {
        self.states.push(result);
        self.moves.push(mv);
    }

    /// Takes back the last move, if there is one.
    #[inline]
    pub fn pop(&mut self) {
        self.rewind(self.plies().saturating_sub(1));
    }

    /// Takes back all but the first `plies` moves.
    #[inline]
    #[doc(hidden)]
    pub fn rewind(&mut self, plies: usize) {
        self.states.truncate(plies + 1);
        self.moves.truncate(plies);
    }

    /// How the game ended: by its rules, by repetition or at the ply cap.
    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        self.game.ending(self.state()).or_else(|| {
            (self.is_capped() || self.recurrable().any(|earlier| earlier == self.state()))
                .then(|| self.game.adjudicate(self.state()))
        })
    }

    #[inline]
    #[doc(hidden)]
    pub fn is_capped(&self) -> bool {
        self.plies() >= self.game.ply_cap()
    }

    /// Whether no earlier position can come round again, so that the position speaks for itself.
    #[inline]
    #[doc(hidden)]
    pub fn is_fresh(&self) -> bool {
        self.recurrable().next().is_none()
    }

    /// The earlier positions that could come round again, the latest first.
    #[inline]
    #[doc(hidden)]
    pub fn recurrable(&self) -> impl Iterator<Item = &G::State> {
        let earlier = self.states[..self.plies()].iter().rev();
        earlier.take_while(|earlier| self.game.can_recur(earlier, self.state()))
    }

    /// The notation of legal moves that go on from here.
    #[doc(hidden)]
    pub fn name_line(&self, moves: &[Move]) -> String {
        let mut line = Self::new(&self.game, *self.state());
        moves.iter().for_each(|&mv| line.push(mv));
        line.line()
    }

    /// Where it began and the moves since, as commands read a position: `startpos moves 3 6`.
    pub fn history(&self) -> String {
        let mut text = String::from("startpos");
        if self.states[0] != self.game.start() {
            text = self.game.format_position(&self.states[0]);
        }
        if self.plies() > 0 {
            text += &format!(" moves {}", self.line());
        }
        text
    }

    /// The moves so far in notation, with spaces between them.
    pub fn line(&self) -> String {
        let name =
            |(state, &mv): (&G::State, &Move)| -> String { self.game.format_move(state, mv) };
        self.states.iter().zip(&self.moves).map(name).collect::<Vec<String>>().join(" ")
    }
}

/// The game's notation for the state.
impl<G: Game> fmt::Display for Position<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game.format_position(self.state()))
    }
}

impl<G: Game> fmt::Debug for Position<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.game.id())
    }
}
