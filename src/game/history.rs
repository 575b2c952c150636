//! A game in progress: the one place that knows about repetition and the ply cap.

use super::{Ending, Game, GameExt, Move, Seat};

/// A start position and the moves played from it.
#[derive(Clone)]
pub struct History<'g, G: Game> {
    game: &'g G,
    /// Never empty: the start, then the position after each move.
    states: Vec<G::State>,
    moves: Vec<Move>,
}

impl<'g, G: Game> History<'g, G> {
    pub fn new(game: &'g G, start: G::State) -> Self {
        Self { game, states: vec![start], moves: Vec::new() }
    }

    pub fn from_start(game: &'g G) -> Self {
        Self::new(game, game.start())
    }

    /// Begins again from `start`, keeping the memory.
    pub fn restart(&mut self, start: G::State) {
        self.rewind(0);
        self.states[0] = start;
    }

    pub fn game(&self) -> &'g G {
        self.game
    }

    #[inline]
    pub fn state(&self) -> &G::State {
        &self.states[self.moves.len()]
    }

    pub fn states(&self) -> &[G::State] {
        &self.states
    }

    pub fn played(&self) -> &[Move] {
        &self.moves
    }

    pub fn plies(&self) -> usize {
        self.moves.len()
    }

    #[inline]
    pub fn mover(&self) -> Seat {
        self.game.mover(self.state())
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        self.game.moves(self.state())
    }

    #[inline]
    pub fn play(&mut self, mv: Move) {
        self.advance(mv, self.game.play(self.state(), mv));
    }

    /// Plays a move whose result is already known.
    #[inline]
    pub fn advance(&mut self, mv: Move, result: G::State) {
        self.states.push(result);
        self.moves.push(mv);
    }

    /// Plays a move given in notation.
    #[cfg(test)]
    pub fn play_text(&mut self, text: &str) -> crate::Result<()> {
        assert!(self.ending().is_none(), "{text} follows the end of the game");
        self.game.parse_move(self.state(), text).map(|mv| self.play(mv))
    }

    /// Takes back the last move, if there is one.
    #[inline]
    pub fn undo(&mut self) {
        self.rewind(self.plies().saturating_sub(1));
    }

    /// Takes back all but the first `plies` moves.
    #[inline]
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
    pub fn is_capped(&self) -> bool {
        self.plies() >= self.game.ply_cap()
    }

    /// Whether no earlier position can come round again, so that the position speaks for itself.
    #[inline]
    pub fn is_fresh(&self) -> bool {
        self.recurrable().next().is_none()
    }

    /// The earlier positions that could come round again, the latest first.
    #[inline]
    pub fn recurrable(&self) -> impl Iterator<Item = &G::State> {
        let earlier = self.states[..self.plies()].iter().rev();
        earlier.take_while(|earlier| self.game.can_recur(earlier, self.state()))
    }

    /// The moves in notation, with spaces between them.
    pub fn line(&self) -> String {
        let name =
            |(state, &mv): (&G::State, &Move)| -> String { self.game.format_move(state, mv) };
        self.states.iter().zip(&self.moves).map(name).collect::<Vec<String>>().join(" ")
    }
}
