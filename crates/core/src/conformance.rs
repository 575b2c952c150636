//! A test of the laws of [`Game`], for any implementation.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, Result};
use crate::game::{DEFAULT_PLY_CAP, Game, GameExt};
use crate::heaps::{HeapMove, HeapMoves};
use crate::layout::Layout;
use crate::position::Position;
use crate::require;
use crate::seed::{Purpose, Stream};
use crate::vocabulary::{Move, Outcome, Seat};

const GAMES: u64 = 100;

/// Plays seeded random games and checks the laws of [`Game`] in every position of them.
///
/// # Errors
/// At the first broken law, naming it and the position.
pub fn check_conformance<G: Game>(game: &G) -> Result<()> {
    require!(game.ending(&game.start()).is_none(), "the game is over at its start");
    let mut checker = Checker { game, layout: game.layout(), seen: FxHashMap::default() };
    for index in 0..GAMES {
        let mut random = Stream::new(0, Purpose::Conformance, &[index]);
        let start = if index % 2 == 0 { game.start() } else { game.varied_start(&mut random) };
        let mut position = Position::new(game, start);
        loop {
            let state = *position.state();
            let place = |error: Error| -> Error {
                error.within(format_args!("{} in {}", game.id(), game.format_position(&state)))
            };
            checker.check_position(&position).map_err(place)?;
            if position.ending().is_some() {
                break;
            }
            checker.check_moves(position.state()).map_err(place)?;
            position.push(random.pick(&position.legal_moves()));
        }
    }
    Ok(())
}

/// What a move leads to, as far as the network can tell.
#[derive(PartialEq)]
enum Successor {
    Over(Outcome),
    Position { cells: Vec<i16>, same_mover: bool },
}

/// The moves of a position, each with what it leads to.
type Future = Vec<(Move, Successor)>;

struct Checker<'g, G: Game> {
    game: &'g G,
    layout: Layout,
    seen: FxHashMap<Vec<i16>, (G::State, Future)>,
}

impl<G: Game> Checker<'_, G> {
    fn check_position(&self, position: &Position<G>) -> Result<()> {
        let (game, state) = (self.game, position.state());
        // Compared as text, since the notation of an impartial game names no mover.
        let text = game.format_position(state);
        let read = game.parse_position(&text)?;
        require!(
            game.format_position(&read) == text && self.cells(&read) == self.cells(state),
            "the position does not read back from its notation"
        );
        let stones = |state: &G::State| -> Option<u32> {
            game.score(state).map(|[a, b]| u32::from(a) + u32::from(b) + game.stones_in_play(state))
        };
        require!(stones(state) == stones(&game.start()), "stones are not conserved");
        if let (Some(now), [.., earlier, _]) = (game.score(state), position.states()) {
            let before = game.score(earlier).unwrap_or_default();
            require!(now[0] >= before[0] && now[1] >= before[1], "banked stones were taken back");
        }
        require!(
            position.ending().is_none_or(|ending| ending.score().is_some() == game.keeps_score()),
            "an ending must be scored exactly if the game has a score"
        );
        if let (Some(now), Some(ending)) = (game.score(state), position.ending()) {
            let unbanked = game.stones_in_play(state) as i32;
            let lead = i32::from(now[0]) - i32::from(now[1]);
            let change = ending.margin(Seat::First) - lead;
            require!(change.abs() <= unbanked, "the final score does not follow from the stones");
        }
        require!(
            !position.is_capped() || game.ply_cap() != DEFAULT_PLY_CAP,
            "random play does not end"
        );
        Ok(())
    }

    fn check_moves(&mut self, state: &G::State) -> Result<()> {
        let game = self.game;
        let cells = self.cells(state);
        for (index, (value, range)) in cells.iter().zip(&self.layout.cells).enumerate() {
            require!(range.contains(value), "cell {index} holds {value}, outside {range:?}");
        }
        let moves = game.moves(state);
        require!(!moves.is_empty(), "the game is not over, yet no move is legal");
        let mut spellings = FxHashMap::default();
        for &mv in &moves {
            require!(mv.index() < self.layout.moves, "move {} is outside the layout", mv.index());
            for text in [game.format_move(state, mv), game.engine_move(state, mv)] {
                let is_word = !text.is_empty() && !text.contains(char::is_whitespace);
                let is_unique = *spellings.entry(text.to_lowercase()).or_insert(mv) == mv;
                require!(is_word && is_unique, "`{text}` is not one word that names one move");
            }
        }
        if let Some(numbering) = &self.layout.heap_moves {
            for &mv in &moves {
                require!(
                    self.leaves_its_heaps(numbering, state, mv),
                    "`{}` does not leave the heaps that its number says",
                    game.format_move(state, mv)
                );
            }
        }
        let distinct: FxHashSet<Move> = moves.iter().copied().collect();
        require!(distinct.len() == moves.len(), "a move is listed twice");
        // By induction from the end of the game, equal futures give equal exact values.
        let future: Future = moves.iter().map(|&mv| (mv, self.successor(state, mv))).collect();
        if let Some((twin, twin_future)) = self.seen.get(&cells) {
            let twin = game.format_position(twin);
            require!(*twin_future == future, "{twin} has the same encoding, but plays differently");
        } else {
            self.seen.insert(cells, (*state, future));
        }
        Ok(())
    }

    fn leaves_its_heaps(&self, numbering: &HeapMoves, state: &G::State, mv: Move) -> bool {
        let mut expected = self.cells(state);
        let Some(HeapMove { heap, smaller, larger }) =
            numbering.read(expected.iter().map(|&size| size as usize), mv)
        else {
            return false;
        };
        expected[heap] = larger as i16;
        expected.push(smaller as i16);
        let [expected, found] =
            [expected, self.cells(&self.game.play(state, mv))].map(|mut sizes| {
                sizes.retain(|&size| size > 0);
                sizes.sort_unstable();
                sizes
            });
        expected == found
    }

    fn successor(&self, state: &G::State, mv: Move) -> Successor {
        let (mover, next) = (self.game.mover(state), self.game.play(state, mv));
        match self.game.ending(&next) {
            Some(ending) => Successor::Over(ending.outcome(mover)),
            None => Successor::Position {
                cells: self.cells(&next),
                same_mover: self.game.mover(&next) == mover,
            },
        }
    }

    fn cells(&self, state: &G::State) -> Vec<i16> {
        let mut cells = vec![0; self.layout.cells.len()];
        self.game.encode(state, &mut cells);
        cells
    }
}
