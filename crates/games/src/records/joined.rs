//! Moves as engines write them: without spaces.

use cairn_core::{Error, Game, Move, Position, Result, excerpt};

/// Moves played from `state`.
pub fn joined_moves<G: Game>(game: &G, mut state: G::State, moves: &[Move]) -> String {
    let name = |&mv: &Move| -> String {
        let name = game.engine_move(&state, mv);
        state = game.play(&state, mv);
        name
    };
    moves.iter().map(name).collect()
}

/// Plays moves that are written with or without spaces between them.
pub fn play_joined_moves<G: Game>(position: &mut Position<G>, text: &str) -> Result<()> {
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        position.check_goes_on(rest)?;
        let (game, state) = (position.game(), position.state());
        let names = position.legal_moves().into_iter().map(|mv| (game.engine_move(state, mv), mv));
        // The longest match, since `h1-1` begins `h1-12`.
        let found =
            names.filter(|(name, _)| rest.starts_with(name)).max_by_key(|(name, _)| name.len());
        let (name, mv) = found.ok_or_else(|| {
            let position = game.format_position(state);
            Error::input(format!(
                "`{}` does not begin with a legal move in {position}",
                excerpt(rest)
            ))
        })?;
        position.push(mv);
        rest = rest[name.len()..].trim_start();
    }
    Ok(())
}
