//! Chisolo, of the Ba-Ila (Smith and Dale, 1920): four rows, of which each player sows round two.

use std::str::FromStr;

use cairn_core::{Ending, Error, Game, Layout, Move, Picture, Pit, Result, Seat, excerpt, require};

use crate::board::{MAX_LIFTS, Size};
use crate::board_text::{fields, parse_mover};
use crate::id::{Id, number};
use crate::{picture, settings};

const COLUMNS: usize = 7;
const PITS: usize = 2 * COLUMNS;
/// A player's pits clockwise: the outer row from their right, then the inner row from their left.
type Circuit = [u8; PITS];
const START: Circuit = [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1, 0, 0];
const STONES: u8 = 33;

/// Chisolo, parsed from the id `chisolo`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chisolo;

/// A position in Chisolo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FourRows {
    circuits: [Circuit; 2],
    headings: [Heading; 2],
    mover: Seat,
    /// Whether the mover has captured, and has a further pit to take.
    is_taking: bool,
}

/// The direction in which a player sows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Heading {
    /// The first move, which is clockwise, is still to come.
    Opening,
    Undecided,
    Clockwise,
    Anticlockwise,
}

impl Heading {
    const ALL: [Self; 4] = [Self::Opening, Self::Undecided, Self::Clockwise, Self::Anticlockwise];

    fn name(self) -> &'static str {
        ["new", "pick", "cw", "ccw"][self as usize]
    }
}

/// The three kinds of move, each with its range of indices.
#[derive(Clone, Copy)]
enum Action {
    Sow(usize),
    Take(usize),
    Turn(Heading),
}

impl Action {
    const COUNT: usize = 2 * PITS + 2;

    fn of(mv: Move) -> Self {
        match (mv.index() / PITS, mv.index() % PITS) {
            (0, pit) => Self::Sow(pit),
            (1, pit) => Self::Take(pit),
            (_, way) => Self::Turn(Heading::ALL[Heading::Clockwise as usize + way]),
        }
    }

    fn to_move(self) -> Move {
        Move::new(match self {
            Self::Sow(pit) => pit,
            Self::Take(pit) => PITS + pit,
            Self::Turn(heading) => 2 * PITS + heading as usize - Heading::Clockwise as usize,
        })
    }
}

fn next(pit: usize, heading: Heading) -> usize {
    match (heading, pit) {
        (Heading::Anticlockwise, 0) => PITS - 1,
        (Heading::Anticlockwise, _) => pit - 1,
        _ if pit == PITS - 1 => 0,
        _ => pit + 1,
    }
}

/// Sows until a last stone falls in an empty pit, and returns that pit; `None` if it is endless.
fn relay(circuit: &mut Circuit, pit: usize, heading: Heading) -> Option<usize> {
    relay_with(circuit, pit, heading, |_| {})
}

fn relay_with(
    circuit: &mut Circuit,
    mut pit: usize,
    heading: Heading,
    mut dropped: impl FnMut(&Circuit),
) -> Option<usize> {
    for _ in 0..MAX_LIFTS {
        for _ in 0..std::mem::take(&mut circuit[pit]) {
            pit = next(pit, heading);
            circuit[pit] += 1;
            dropped(circuit);
        }
        if circuit[pit] == 1 {
            return Some(pit);
        }
    }
    None
}

impl FourRows {
    /// Which way a player sows, in words that follow their name.
    pub(crate) fn direction(&self, seat: Seat) -> &'static str {
        let ways = ["opens clockwise", "picks a direction", "sows clockwise", "sows anticlockwise"];
        ways[self.headings[seat.index()] as usize]
    }

    /// As South sees them, from the top left, with those of `moves` that belong to a pit.
    pub(crate) fn rows(&self, moves: &[Move]) -> Vec<Vec<Pit>> {
        let pit = |owner: Seat, pit: usize| {
            let mv =
                if owner == self.mover { Action::Sow(pit) } else { Action::Take(pit) }.to_move();
            Pit {
                owner,
                number: pit + 1,
                stones: self.circuits[owner.index()][pit],
                is_tuzdyk: false,
                mv: moves.contains(&mv).then_some(mv),
            }
        };
        vec![
            (0..COLUMNS).map(|place| pit(Seat::Second, place)).collect(),
            (COLUMNS..PITS).rev().map(|place| pit(Seat::Second, place)).collect(),
            (COLUMNS..PITS).map(|place| pit(Seat::First, place)).collect(),
            (0..COLUMNS).rev().map(|place| pit(Seat::First, place)).collect(),
        ]
    }

    /// This position, and that after each stone that a move sows.
    pub(crate) fn trace(&self, mv: Move) -> Vec<Self> {
        let mut states = vec![*self];
        let own = self.mover.index();
        if let Action::Sow(pit) = Action::of(mv) {
            relay_with(&mut { self.circuits[own] }, pit, self.headings[own], |circuit| {
                states.push_mut(*self).circuits[own] = *circuit
            });
        }
        states
    }

    fn stones(&self, seat: Seat) -> u8 {
        self.circuits[seat.index()].iter().sum()
    }

    /// The legal moves, lazily, since each sowing has to be tried.
    fn actions(&self) -> impl Iterator<Item = Action> {
        let (own, other) =
            (self.circuits[self.mover.index()], self.circuits[self.mover.other().index()]);
        let heading = self.headings[self.mover.index()];
        let has_larger = own.iter().any(|&stones| stones > 1);
        let is_legal = move |action: &Action| -> bool {
            match *action {
                Action::Take(pit) => self.is_taking && other[pit] > 0,
                _ if self.is_taking => false,
                Action::Turn(_) => heading == Heading::Undecided,
                _ if heading == Heading::Undecided => false,
                Action::Sow(pit) => match own[pit] {
                    0 => false,
                    1 => !has_larger && own[next(pit, heading)] == 0,
                    _ => relay(&mut { own }, pit, heading).is_some(),
                },
            }
        };
        (0..Action::COUNT).map(|index| Action::of(Move::new(index))).filter(is_legal)
    }

    fn sow(&mut self, pit: usize) {
        let (own, other) = (self.mover.index(), self.mover.other().index());
        let last = relay(&mut self.circuits[own], pit, self.headings[own]);
        if self.headings[own] == Heading::Opening {
            self.headings[own] = Heading::Undecided;
        }
        if let Some(column) = last.and_then(|last| last.checked_sub(COLUMNS))
            && self.circuits[other][PITS - 1 - column] > 0
        {
            // The facing inner pit, and the outer pit behind it.
            self.circuits[other][PITS - 1 - column] = 0;
            self.circuits[other][column] = 0;
            self.is_taking = self.stones(self.mover.other()) > 0;
        }
    }
}

impl FromStr for Chisolo {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let id = Id::of("chisolo", text)?;
        id.finish(&[])?;
        require!(id.size.is_none(), "chisolo has one board; write `chisolo`");
        Ok(Self)
    }
}

impl Game for Chisolo {
    type State = FourRows;

    fn id(&self) -> String {
        String::from("chisolo")
    }

    fn start(&self) -> FourRows {
        let headings = [Heading::Opening; 2];
        FourRows { circuits: [START; 2], headings, mover: Seat::First, is_taking: false }
    }

    fn mover(&self, state: &FourRows) -> Seat {
        state.mover
    }

    fn legal_moves(&self, state: &FourRows, moves: &mut Vec<Move>) {
        moves.extend(state.actions().map(Action::to_move));
    }

    fn play(&self, state: &FourRows, mv: Move) -> FourRows {
        let (mut state, action) = (*state, Action::of(mv));
        match action {
            Action::Turn(heading) => state.headings[state.mover.index()] = heading,
            Action::Sow(pit) => state.sow(pit),
            Action::Take(pit) => {
                state.circuits[state.mover.other().index()][pit] = 0;
                state.is_taking = false;
            }
        }
        if !state.is_taking && !matches!(action, Action::Turn(_)) {
            state.mover = state.mover.other();
        }
        state
    }

    fn ending(&self, state: &FourRows) -> Option<Ending> {
        let bare = Seat::BOTH.into_iter().find(|&seat| state.stones(seat) == 0);
        let loser = bare.or_else(|| state.actions().next().is_none().then_some(state.mover))?;
        Some(Ending::won_by(loser.other()))
    }

    /// Both circuits, a flag for each heading of each player, and whether a pit is to be taken.
    fn layout(&self) -> Layout {
        let pits = std::iter::repeat_n(0..=STONES.into(), 2 * PITS);
        Layout::new(
            pits.chain(std::iter::repeat_n(0..=1, 2 * Heading::ALL.len() + 1)),
            Action::COUNT,
        )
    }

    fn encode(&self, state: &FourRows, cells: &mut [i16]) {
        let (pits, flags) = cells.split_at_mut(2 * PITS);
        flags.fill(0);
        for (side, seat) in [state.mover, state.mover.other()].into_iter().enumerate() {
            pits[side * PITS..][..PITS]
                .copy_from_slice(&state.circuits[seat.index()].map(i16::from));
            flags[side * Heading::ALL.len() + state.headings[seat.index()] as usize] = 1;
        }
        flags[2 * Heading::ALL.len()] = state.is_taking.into();
    }

    fn format_position(&self, state: &FourRows) -> String {
        let pits: String = state.circuits.as_flattened().iter().map(|n| format!("{n}-")).collect();
        let ([south, north], mover) =
            (state.headings.map(Heading::name), ["S", "N"][state.mover.index()]);
        format!("{pits}{mover}-{south}-{north}{}", if state.is_taking { "-x" } else { "" })
    }

    fn parse_position(&self, text: &str) -> Result<FourRows> {
        let lower = text.to_lowercase();
        let (mut fields, mut state) = (fields(&lower), self.start());
        state.is_taking = fields.pop_if(|last| *last == "x").is_some();
        let (pits, &[mover, south, north]) = fields.split_at(fields.len().min(2 * PITS)) else {
            return Err(Error::input(format!(
                "`{}` is not 28 pits, the mover and 2 directions, as in {}",
                excerpt(text),
                self.format_position(&self.start())
            )));
        };
        state.mover = parse_mover(mover)?;
        for (seat, heading) in [south, north].into_iter().enumerate() {
            let found = Heading::ALL.into_iter().find(|known| known.name() == heading);
            let unknown = || Error::unknown("direction", heading, &Heading::ALL.map(Heading::name));
            state.headings[seat] = found.ok_or_else(unknown)?;
            let mut total = 0;
            for (pit, field) in state.circuits[seat].iter_mut().zip(&pits[seat * PITS..]) {
                let stones = number(field, "number of stones")?;
                total += u64::from(stones);
                require!(total <= STONES.into(), "a player has at most {STONES} stones");
                *pit = stones as u8;
            }
        }
        require!(self.stones_in_play(&state) > 0, "a position needs a stone");
        Ok(state)
    }

    fn format_move(&self, _: &FourRows, mv: Move) -> String {
        match Action::of(mv) {
            Action::Sow(pit) => (pit + 1).to_string(),
            Action::Take(pit) => format!("x{}", pit + 1),
            Action::Turn(heading) => heading.name().to_owned(),
        }
    }

    /// Letters, since engines join moves without spaces, and `1` and `2` would read as `12`.
    fn engine_move(&self, state: &FourRows, mv: Move) -> String {
        match Action::of(mv) {
            Action::Sow(pit) => Size::letter(state.mover, pit),
            Action::Take(pit) => format!("x{}", Size::letter(state.mover.other(), pit)),
            Action::Turn(heading) => heading.name().to_owned(),
        }
    }

    fn picture(&self, state: &FourRows, moves: &[Move]) -> Picture {
        let directions = Seat::BOTH.map(|seat| state.direction(seat));
        Picture::Pits { rows: state.rows(moves), stores: None, directions }
    }

    fn animation(&self, state: &FourRows, mv: Move) -> Vec<Picture> {
        picture::frames(&state.trace(mv)).map(|state| self.picture(state, &[])).collect()
    }

    fn settings(&self) -> Vec<&'static str> {
        vec![settings::CHISOLO]
    }

    fn diagram(&self, state: &FourRows) -> String {
        // Each row as South sees it, from the left: its owner, and its pits.
        let outer: Vec<usize> = (0..COLUMNS).collect();
        let inner: Vec<usize> = (COLUMNS..PITS).collect();
        let reversed = |pits: &[usize]| -> Vec<usize> { pits.iter().rev().copied().collect() };
        let row = |seat: Seat, pits: &[usize]| -> String {
            let stones = pits.iter().map(|&pit| state.circuits[seat.index()][pit]);
            let cells: String = stones.map(|stones| format!("{stones:>3} |")).collect();
            format!("  {:>2} |{cells} {}", pits[0] + 1, pits[COLUMNS - 1] + 1)
        };
        let caption = |seat: Seat| -> String {
            let name = ["South", "North"][seat.index()];
            if state.is_taking && state.mover == seat {
                format!("     {name} takes a pit: x and its number")
            } else if state.headings[seat.index()] == Heading::Undecided {
                format!("     {name} picks cw or ccw")
            } else {
                format!("     {name} {}", state.direction(seat))
            }
        };
        let edge = format!("     +{}", "----+".repeat(COLUMNS));
        let (north, south) = (Seat::Second, Seat::First);
        [
            caption(north),
            edge.clone(),
            row(north, &outer),
            row(north, &reversed(&inner)),
            edge.clone(),
            row(south, &inner),
            row(south, &reversed(&outer)),
            edge,
            caption(south),
        ]
        .join("\n")
    }

    fn captures(&self, state: &FourRows, mv: Move) -> u32 {
        self.stones_in_play(state) - self.stones_in_play(&self.play(state, mv))
    }

    fn stones_in_play(&self, state: &FourRows) -> u32 {
        Seat::BOTH.into_iter().map(|seat| u32::from(state.stones(seat))).sum()
    }

    fn advantage(&self, state: &FourRows) -> i32 {
        i32::from(state.stones(state.mover)) - i32::from(state.stones(state.mover.other()))
    }

    fn can_recur(&self, earlier: &FourRows, later: &FourRows) -> bool {
        self.stones_in_play(earlier) == self.stones_in_play(later)
    }
}

#[cfg(test)]
mod tests {
    use cairn_core::{GameExt, Position, check_conformance};

    use super::*;

    fn from_text(text: &str) -> Position<Chisolo> {
        Position::new(&Chisolo, Chisolo.parse_position(text).unwrap())
    }

    fn legal(position: &Position<Chisolo>) -> String {
        let names =
            position.legal_moves().into_iter().map(|mv| Chisolo.format_move(position.state(), mv));
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn chisolo_conforms() {
        check_conformance(&Chisolo).unwrap();
    }

    #[test]
    fn the_direction_is_picked_before_the_second_move_and_kept() {
        let mut position = Position::start(&Chisolo);
        let mut choices = Vec::new();
        while position.ending().is_none() {
            if legal(&position) == "cw ccw" {
                choices.push(position.mover());
            }
            position.push(*position.legal_moves().last().unwrap());
        }
        assert_eq!(choices, Seat::BOTH);
        assert_eq!(position.state().headings, [Heading::Anticlockwise; 2]);
    }

    #[test]
    fn a_capture_takes_the_facing_column_and_then_any_pit() {
        // South's 9 is the second column from South's left, which holds North's 2 and 13.
        let mut position =
            from_text("0-0-0-0-0-0-2-0-0-0-0-0-0-0-1-5-0-0-0-0-0-0-7-0-0-0-3-0-S-cw-cw");
        position = position.play("7").unwrap();
        assert_eq!((legal(&position).as_str(), position.mover()), ("x1 x9", Seat::First));
        position = position.play("x9").unwrap();
        assert_eq!((position.mover(), Chisolo.advantage(position.state())), (Seat::Second, -1));
    }

    #[test]
    fn a_single_stone_waits_for_larger_pits_and_an_empty_neighbour() {
        let north = "2-0-0-0-0-0-0-0-0-0-0-0-0-0";
        let moves =
            |south: &str, way: &str| legal(&from_text(&format!("{south}-{north}-S-{way}-cw")));
        assert_eq!(moves("1-1-0-2-0-0-0-0-0-0-0-0-0-0", "cw"), "4");
        assert_eq!(moves("1-1-0-1-0-0-0-0-0-0-0-0-0-0", "cw"), "2 4");
        assert_eq!(moves("1-1-0-1-0-0-0-0-0-0-0-0-0-0", "ccw"), "1 4");
        let blocked = from_text(&format!("{}{north}-S-cw-cw", "1-".repeat(14)));
        assert_eq!(blocked.ending().unwrap().winner(), Some(Seat::Second));
    }

    #[test]
    fn an_endless_relay_is_illegal() {
        let position = from_text("3-3-0-1-2-3-2-3-0-1-2-3-1-2-2-0-0-0-0-0-0-0-0-0-0-0-0-0-S-cw-cw");
        assert!(Chisolo.parse_move(position.state(), "1").is_err());
        assert!(Chisolo.parse_move(position.state(), "2").is_ok());
    }

    #[test]
    fn a_repetition_is_a_draw() {
        // The two stones circle without ever facing each other.
        let mut position =
            from_text("1-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-1-0-0-0-S-cw-ccw");
        while position.ending().is_none() {
            position.push(position.legal_moves()[0]);
        }
        assert_eq!((position.plies(), position.ending().unwrap().winner()), (28, None));
    }
}
