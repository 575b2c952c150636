//! The [`Game`] that a [`Rule`] makes of some heaps.

use std::str::FromStr;
use std::sync::Arc;

use cairn_core::{
    Ending, Error, Game, HeapMove, HeapMoves, Layout, Move, Picture, Result, Seat, Stream, excerpt,
    require,
};

use super::heaps::SplitHeaps;
use super::rule::Rule;
use crate::id::{Id, numbers};
use crate::nim::{draw_heaps, join};
use crate::picture;

/// A game whose moves may split heaps, parsed from an id such as `octal:0.137:20,20`,
/// `kayles:20,20,20`, `dawson:30:misere` or `grundy:20,20`.
#[derive(Clone, Debug)]
pub struct Octal {
    /// The id up to its heaps.
    name: Arc<str>,
    rule: Rule,
    #[doc(hidden)]
    pub heaps: Arc<[usize]>,
    #[doc(hidden)]
    pub misere: bool,
    numbering: HeapMoves,
    /// For each size of heap, whether it has a move.
    is_live: Arc<[bool]>,
}

impl FromStr for Octal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const NAMES: [&str; 4] = ["octal", "kayles", "dawson", "grundy"];
        let mut id = Id::split(text);
        let misere = id.take_flag("misere");
        let name = NAMES
            .into_iter()
            .find(|name| id.is(name))
            .ok_or_else(|| Error::unknown("game", &id.name, &NAMES))?;
        let rule = match name {
            "kayles" => Rule::of_code("0.77")?,
            "dawson" => Rule::of_code("0.137")?,
            "grundy" => Rule::Grundy,
            _ => {
                let heaps = id
                    .options
                    .iter()
                    .position(|part| !part.starts_with(char::is_alphabetic))
                    .map(|place| id.options.remove(place));
                Rule::of_code(&std::mem::replace(&mut id.size, heaps).unwrap_or_default())?
            }
        };
        id.finish(&["misere"])?;
        let name = if name == "octal" { rule.name() } else { name.to_owned() };
        let heaps = id.size.ok_or_else(|| {
            Error::input(format!("{name} needs its heaps, as in {name}:20,20,20"))
        })?;
        let heaps = sizes(&rule, &heaps)?;
        let largest = heaps.iter().copied().max().unwrap_or(0);
        let has_move = |size: usize| {
            let mut found = false;
            rule.each_move(size, |_, _| found = true);
            found
        };
        let is_live: Arc<[bool]> = (0..=largest).map(has_move).collect();
        require!(
            heaps.iter().any(|&size| is_live[size]),
            "no move is possible in {name}:{}",
            join(&heaps)
        );
        let takes = match &rule {
            Rule::Octal(digits) => 1..=digits.len(),
            Rule::Grundy => 0..=0,
        };
        let numbering = HeapMoves::new(heaps.iter().sum(), takes);
        Ok(Self { name: name.into(), rule, heaps: heaps.into(), misere, numbering, is_live })
    }
}

/// Reads heaps that fit in a [`SplitHeaps`] however they are played.
fn sizes(rule: &Rule, text: &str) -> Result<Vec<usize>> {
    let sizes: Vec<usize> =
        numbers(text, "heap size")?.into_iter().map(|size| size as usize).collect();
    let stones: usize = sizes.iter().sum();
    // Any other split takes a stone.
    let (room, note) = match rule {
        Rule::Grundy => (2 * stones, "twice the stones"),
        Rule::Octal(_) => (stones, "the stones"),
    };
    require!(
        room + sizes.len() <= SplitHeaps::ROOM,
        "{note} and the heaps come to {}, over the limit of {}",
        room + sizes.len(),
        SplitHeaps::ROOM
    );
    Ok(sizes)
}

#[doc(hidden)]
impl Octal {
    pub fn largest(&self) -> usize {
        self.is_live.len() - 1
    }

    pub fn is_live(&self, size: usize) -> bool {
        self.is_live[size]
    }

    /// Calls `each` with the two parts that every move in a heap leaves.
    pub fn each_option(&self, size: usize, mut each: impl FnMut(usize, usize)) {
        self.rule.each_move(size, |take, smaller| each(smaller, size - take - smaller));
    }

    fn read(&self, state: &SplitHeaps, mv: Move) -> HeapMove {
        self.numbering.read(state.sizes(), mv).expect("the move is legal")
    }

    fn suffix(&self) -> &'static str {
        if self.misere { ":misere" } else { "" }
    }
}

impl Game for Octal {
    type State = SplitHeaps;

    fn id(&self) -> String {
        format!("{}:{}{}", self.name, join(self.heaps.iter()), self.suffix())
    }

    fn start(&self) -> SplitHeaps {
        SplitHeaps::new(self.heaps.iter().copied())
    }

    #[inline]
    fn mover(&self, state: &SplitHeaps) -> Seat {
        state.mover
    }

    fn legal_moves(&self, state: &SplitHeaps, moves: &mut Vec<Move>) {
        let mut earlier = 0;
        for size in state.sizes() {
            self.rule.each_move(size, |take, smaller| {
                moves.push(self.numbering.number(earlier, take, smaller))
            });
            earlier += size;
        }
    }

    fn play(&self, state: &SplitHeaps, mv: Move) -> SplitHeaps {
        let HeapMove { heap, smaller, larger, .. } = self.read(state, mv);
        let parts = (smaller > 0).then_some(smaller).into_iter().chain([larger]);
        let mut next = SplitHeaps::new(
            state.sizes().take(heap).chain(parts).chain(state.sizes().skip(heap + 1)),
        );
        next.mover = state.mover.other();
        next
    }

    #[inline]
    fn ending(&self, state: &SplitHeaps) -> Option<Ending> {
        let winner = if self.misere { state.mover } else { state.mover.other() };
        state.sizes().all(|size| !self.is_live[size]).then(|| Ending::won_by(winner))
    }

    fn layout(&self) -> Layout {
        Layout::of_heaps(
            self.largest() as u16,
            self.numbering.clone(),
            self.rule.name() + self.suffix(),
        )
    }

    fn encode(&self, state: &SplitHeaps, cells: &mut [i16]) {
        cells.fill(0);
        cells
            .iter_mut()
            .zip(state.sizes().filter(|&size| size > 0))
            .for_each(|(cell, size)| *cell = size as i16);
    }

    fn format_position(&self, state: &SplitHeaps) -> String {
        join(state.sizes())
    }

    fn parse_position(&self, text: &str) -> Result<SplitHeaps> {
        let sizes: Vec<usize> =
            numbers(text, "heap size")?.into_iter().map(|size| size as usize).collect();
        let stones: usize = sizes.iter().sum();
        let most: usize = self.heaps.iter().sum();
        require!(
            stones <= most && sizes.iter().all(|&size| size <= self.largest()),
            "a position of {} has at most {most} stones, in heaps of at most {}; that one starts \
             {}:{}{}",
            self.id(),
            self.largest(),
            self.name,
            excerpt(&join(&sizes)),
            self.suffix()
        );
        let splits = if self.rule == Rule::Grundy {
            sizes.iter().map(|size| size.saturating_sub(1)).sum()
        } else {
            0
        };
        require!(
            stones + splits + sizes.len() <= SplitHeaps::ROOM,
            "{} heaps are too many for {stones} stones",
            sizes.len()
        );
        Ok(SplitHeaps::new(sizes))
    }

    fn format_move(&self, state: &SplitHeaps, mv: Move) -> String {
        match self.read(state, mv) {
            HeapMove { heap, smaller: 0, larger, .. } => format!("h{}:{larger}", heap + 1),
            HeapMove { heap, smaller, larger, .. } => format!("h{}:{smaller}+{larger}", heap + 1),
        }
    }

    fn picture(&self, state: &SplitHeaps, moves: &[Move]) -> Picture {
        picture::heaps(&state.sizes().collect::<Vec<usize>>(), &self.numbering, moves)
    }

    fn diagram(&self, state: &SplitHeaps) -> String {
        draw_heaps(state.sizes())
    }

    fn stones_in_play(&self, state: &SplitHeaps) -> u32 {
        state.sizes().sum::<usize>() as u32
    }

    /// A few heaps, none above a ceiling that is itself random: small positions teach the large.
    fn varied_start(&self, random: &mut Stream) -> SplitHeaps {
        let ceiling = 1 + random.below(self.largest());
        let most = 1 + random.below(2 * self.heaps.len() + 3);
        let count = 1 + random.below(most);
        let mut stones: usize = self.heaps.iter().sum();
        let mut room = SplitHeaps::ROOM - stones * if self.rule == Rule::Grundy { 2 } else { 1 };
        SplitHeaps::new((0..count).map_while(|heap| {
            room = room.checked_sub(1)?;
            let size = if heap == 0 { ceiling } else { 1 + random.below(ceiling) };
            stones = stones.checked_sub(size)?;
            Some(size)
        }))
    }
}
