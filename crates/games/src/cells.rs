//! From the cells that a network sees back to a position.

use cairn_core::{Error, Game, Result, Seat, require};

use crate::any_game::{AnyGame, AnyState};
use crate::board::{Board, Size};
use crate::nim::join;

#[doc(hidden)]
impl AnyGame {
    /// For each row of `cells`, a state that encodes to it, with the first player to move.
    pub fn decode(&self, cells: &[i16]) -> Result<Vec<AnyState>> {
        let ranges = self.layout().cells;
        let (mut states, mut again) = (Vec::new(), vec![0; ranges.len()]);
        for row in cells.chunks_exact(ranges.len()) {
            let fits = row.iter().zip(&ranges).all(|(cell, range)| range.contains(cell));
            let state = if fits { self.state_of(row).ok() } else { None };
            if let Some(state) = &state {
                self.encode(state, &mut again);
            }
            let Some(state) = state.filter(|_| again == row) else {
                let id = self.id();
                return Err(Error::input(format!("no position of {id} has the cells {row:?}")));
            };
            states.push(state);
        }
        Ok(states)
    }

    /// Each cell is within its range.
    fn state_of(&self, cells: &[i16]) -> Result<AnyState> {
        match self {
            Self::Nim(game) => Ok(game.position(cells.iter().map(|&size| size as usize)).into()),
            Self::Octal(_) => {
                let heaps = cells.iter().take_while(|&&size| size > 0).count();
                self.parse_position(&join(&cells[..heaps.max(1)]))
            }
            Self::Kalah(game) => board(game.size, cells),
            Self::Mancala(game) => board(game.size, cells),
            Self::Chisolo(_) => {
                let (pits, flags) = cells.split_at(CHISOLO_PITS);
                let [own, other] = [0, HEADINGS.len()].map(|first| {
                    let flagged =
                        HEADINGS.iter().zip(&flags[first..]).find(|(_, flag)| **flag == 1);
                    flagged.map_or("none", |(name, _)| name)
                });
                let taking = if flags.last() == Some(&1) { "-x" } else { "" };
                let pits = join(pits).replace(',', "-");
                self.parse_position(&format!("{pits}-S-{own}-{other}{taking}"))
            }
        }
    }

    /// Turns a position's cells into those that the player who waits would have, if it were to move.
    pub fn turn_cells(&self, cells: &mut [i16]) {
        match self {
            Self::Nim(_) | Self::Octal(_) => {}
            Self::Kalah(_) | Self::Mancala(_) => {
                let lead = cells.len() - 1;
                cells[..lead].rotate_left(lead / 2);
                cells[lead] *= -1;
            }
            Self::Chisolo(_) => {
                let (pits, flags) = cells.split_at_mut(CHISOLO_PITS);
                pits.rotate_left(CHISOLO_PITS / 2);
                flags[..2 * HEADINGS.len()].rotate_left(HEADINGS.len());
                flags[2 * HEADINGS.len()] = 0;
            }
        }
    }
}

/// Chisolo's cells are its pits, a flag for each heading of each player, and one for a capture.
const CHISOLO_PITS: usize = 28;
const HEADINGS: [&str; 4] = ["new", "pick", "cw", "ccw"];

fn board(size: Size, cells: &[i16]) -> Result<AnyState> {
    let (mut board, mut banked) = (Board::EMPTY, size.stones() as i16);
    for (seat, row) in Seat::BOTH.into_iter().zip(cells.chunks(size.pits)) {
        for (pit, (hole, &cell)) in size.pits_of(seat).zip(row).enumerate() {
            if cell < 0 {
                board.tuzdyks[seat.other().index()] = pit as u8 + 1;
            } else {
                board.holes[hole] = cell as u8;
                banked -= cell;
            }
        }
    }
    let lead = cells[2 * size.pits];
    require!(lead.abs() <= banked && (banked + lead) % 2 == 0, "the stones do not add up");
    board.holes[size.store(Seat::First)] = ((banked + lead) / 2) as u8;
    board.holes[size.store(Seat::Second)] = ((banked - lead) / 2) as u8;
    Ok(board.into())
}

#[cfg(test)]
mod tests {
    use cairn_core::{GameExt, Position, Purpose, Stream};

    use super::*;
    use crate::CATALOGUE;

    #[test]
    fn cells_give_back_their_moves_and_changed_ones_never_panic() {
        let mut random = Stream::new(1, Purpose::Conformance, &[]);
        for listing in CATALOGUE {
            let game: AnyGame = listing.example.parse().unwrap();
            let mut cells = vec![0; game.layout().cells.len()];
            let mut position = Position::start(&game);
            for _ in 0..500 {
                game.encode(position.state(), &mut cells);
                let state = game.decode(&cells).unwrap()[0];
                assert_eq!(game.moves(&state), position.legal_moves(), "{position:?}");
                game.turn_cells(&mut cells);
                assert!(game.decode(&cells).is_ok(), "{position:?}");
                let place = random.below(cells.len());
                cells[place] = random.below(40) as i16 - 3;
                if let Ok(states) = game.decode(&cells) {
                    assert!(
                        game.ending(&states[0]).is_some() || !game.moves(&states[0]).is_empty()
                    );
                }
                position.push(random.pick(&position.legal_moves()));
                if position.ending().is_some() {
                    position = Position::start(&game);
                }
            }
        }
    }
}
