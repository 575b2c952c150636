//! A player that is somebody's function from a batch of positions to moves.

use std::sync::Arc;

use cairn_core::{Game, Limits, Move, Position, Result, Stream, require};
use cairn_games::records::read_move;
use cairn_search::{Agent, Choice, MAX_BATCH};

type Choose<G> = dyn Fn(&[Position<G>]) -> Result<Vec<String>> + Send + Sync;

#[derive(Clone)]
pub struct Function<G: Game>(Arc<Choose<G>>);

impl<G: Game> Function<G> {
    pub fn new(
        choose: impl Fn(&[Position<G>]) -> Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(choose))
    }

    pub fn moves(&self, mut positions: impl Iterator<Item = Position<G>>) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        loop {
            let batch: Vec<Position<G>> = positions.by_ref().take(MAX_BATCH).collect();
            if batch.is_empty() {
                return Ok(moves);
            }
            let names = self.0(&batch)?;
            require!(
                names.len() == batch.len(),
                "the agent gave {} moves for {} positions",
                names.len(),
                batch.len()
            );
            for (position, name) in batch.iter().zip(names) {
                moves.push(
                    read_move(position, &name).map_err(|error| error.within("the agent's move"))?,
                );
            }
        }
    }
}

impl<G: Game> Agent<G> for Function<G> {
    fn choose(&mut self, position: &Position<G>, _: &mut Stream, _: &Limits) -> Result<Choice> {
        Ok(Choice::plain(self.moves([position.clone()].into_iter())?[0]))
    }
}
