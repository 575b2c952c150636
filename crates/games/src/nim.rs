//! Nim: take any number of stones from one heap. In a subtraction game, only the listed numbers.

use std::str::FromStr;
use std::sync::Arc;

use cairn_core::{
    Ending, Error, Game, HeapMoves, Layout, Move, Picture, Result, Seat, Stream, require,
};

use crate::id::{Id, numbers};
use crate::picture;

const MAX_STONES: u32 = 30_000;
const WORDS: usize = 8;

/// Nim, parsed from an id such as `nim:1,3,5,7`, `nim:1,3,5,7:misere` or `nim:9,9:take=1,3,4`.
#[derive(Clone, Debug)]
pub struct Nim {
    #[doc(hidden)]
    pub heaps: Arc<[u16]>,
    #[doc(hidden)]
    pub misere: bool,
    /// In a subtraction game, the numbers that may be taken, in rising order.
    #[doc(hidden)]
    pub takes: Option<Arc<[u32]>>,
    /// The bits that one heap takes in a [`Heaps`]: 4, 8 or 16.
    bits: usize,
    moves: HeapMoves,
}

/// A position in Nim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heaps {
    /// Packed, so that one small type holds many low heaps or a few high ones.
    words: [u64; WORDS],
    mover: Seat,
}

impl Nim {
    /// The size of each heap.
    #[inline]
    #[doc(hidden)]
    pub fn sizes(&self, state: &Heaps) -> impl Iterator<Item = usize> {
        let (words, bits) = (state.words, self.bits);
        let size = move |bit: usize| -> u64 { (words[bit / 64] >> (bit % 64)) & ((1 << bits) - 1) };
        (0..self.heaps.len()).map(move |heap| size(heap * bits) as usize)
    }

    #[doc(hidden)]
    pub fn position(&self, sizes: impl IntoIterator<Item = usize>) -> Heaps {
        let mut words = [0; WORDS];
        for (heap, size) in sizes.into_iter().enumerate() {
            words[heap * self.bits / 64] |= (size as u64) << (heap * self.bits % 64);
        }
        Heaps { words, mover: Seat::First }
    }

    #[doc(hidden)]
    #[inline]
    pub fn largest(&self) -> usize {
        self.heaps.iter().copied().max().map_or(0, usize::from)
    }

    fn options(&self) -> String {
        let takes = self.takes.as_ref().map(|takes| format!(":take={}", join(takes.iter())));
        takes.unwrap_or_default() + if self.misere { ":misere" } else { "" }
    }
}

pub(crate) fn join<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<String>>().join(",")
}

/// A row of stones for each heap.
pub(crate) fn draw_heaps(sizes: impl Iterator<Item = usize>) -> String {
    const LONGEST: usize = 30;
    let row = |(heap, size): (usize, usize)| -> String {
        let stones = " o".repeat(size.min(LONGEST));
        let more = if size > LONGEST { " ..." } else { "" };
        format!("  h{:<3}{size:>4} {stones}{more}", heap + 1).trim_end().to_owned()
    };
    sizes.enumerate().map(row).collect::<Vec<String>>().join("\n")
}

impl FromStr for Nim {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut id = Id::of("nim", text)?;
        let misere = id.take_flag("misere");
        let takes = id.take_value("take")?.as_deref().map(subtraction_set).transpose()?;
        id.finish(&["misere", "take=1,3,4"])?;
        let heaps =
            id.size.ok_or_else(|| Error::input("nim needs its heaps, as in nim:1,3,5,7"))?;
        let heaps = numbers(&heaps, "heap size")?;
        let stones: u64 = heaps.iter().map(|&heap| u64::from(heap)).sum();
        require!(stones > 0, "nim needs at least one stone, as in nim:1,3,5,7");
        require!(
            stones <= MAX_STONES.into(),
            "nim takes at most {MAX_STONES} stones, not {stones}"
        );
        let heaps: Arc<[u16]> = heaps.iter().map(|&heap| heap as u16).collect();
        let largest = heaps.iter().copied().max().unwrap_or(0);
        let least = takes.as_ref().map_or(1, |takes| takes[0]);
        require!(
            least <= largest.into(),
            "no move is possible: no heap has the {least} stones to take"
        );
        let bits = ((largest.ilog2() + 1).next_power_of_two() as usize).max(4);
        require!(
            heaps.len() * bits <= 64 * WORDS,
            "nim takes at most {} heaps when the largest has {largest} stones, not {}",
            64 * WORDS / bits,
            heaps.len()
        );
        let moves = HeapMoves::shrinking(&heaps);
        Ok(Self { heaps, misere, takes, bits, moves })
    }
}

fn subtraction_set(text: &str) -> Result<Arc<[u32]>> {
    let mut takes = numbers(text, "number to take")?;
    takes.sort_unstable();
    takes.dedup();
    require!(takes[0] > 0, "a move takes at least 1 stone, as in take=1,3,4");
    Ok(takes.into())
}

impl Game for Nim {
    type State = Heaps;

    fn id(&self) -> String {
        format!("nim:{}{}", join(self.heaps.iter()), self.options())
    }

    fn start(&self) -> Heaps {
        self.position(self.heaps.iter().map(|&size| size.into()))
    }

    #[inline]
    fn mover(&self, state: &Heaps) -> Seat {
        state.mover
    }

    #[inline]
    fn legal_moves(&self, state: &Heaps, moves: &mut Vec<Move>) {
        let mut first = 0;
        for (size, &full) in self.sizes(state).zip(self.heaps.iter()) {
            match &self.takes {
                None => moves.extend((first..first + size).map(Move::new)),
                Some(takes) => {
                    let takes = takes.iter().map(|&take| take as usize).take_while(|&n| n <= size);
                    moves.extend(takes.map(|take| Move::new(first + take - 1)));
                }
            }
            first += usize::from(full);
        }
    }

    #[inline]
    fn play(&self, state: &Heaps, mv: Move) -> Heaps {
        let (heap, take) = self.moves.shrinkage(mv);
        let mut words = state.words;
        words[heap * self.bits / 64] -= (take as u64) << (heap * self.bits % 64);
        Heaps { words, mover: state.mover.other() }
    }

    #[inline]
    fn ending(&self, state: &Heaps) -> Option<Ending> {
        let winner = if self.misere { state.mover } else { state.mover.other() };
        let is_stuck = match &self.takes {
            None => state.words == [0; WORDS],
            Some(takes) => self.sizes(state).all(|size| size < takes[0] as usize),
        };
        is_stuck.then(|| Ending::won_by(winner))
    }

    fn layout(&self) -> Layout {
        Layout::heaps(
            self.heaps.iter().copied(),
            self.moves.clone(),
            format!("nim{}", self.options()),
        )
    }

    #[inline]
    fn encode(&self, state: &Heaps, cells: &mut [i16]) {
        cells.iter_mut().zip(self.sizes(state)).for_each(|(cell, size)| *cell = size as i16);
    }

    fn format_position(&self, state: &Heaps) -> String {
        join(self.sizes(state))
    }

    fn parse_position(&self, text: &str) -> Result<Heaps> {
        let sizes = numbers(text, "heap size")?;
        let (id, count) = (self.id(), self.heaps.len());
        require!(
            sizes.len() == count,
            "a position of {id} has {count} heaps, as in {}, not {}; empty heaps keep their places",
            self.format_position(&self.start()),
            sizes.len()
        );
        for (heap, (&size, &full)) in sizes.iter().zip(self.heaps.iter()).enumerate() {
            require!(
                size <= full.into(),
                "heap {} of {id} holds at most {full}, not {size}; that position starts nim:{}{}",
                heap + 1,
                join(&sizes),
                self.options()
            );
        }
        Ok(self.position(sizes.into_iter().map(|size| size as usize)))
    }

    fn format_move(&self, _state: &Heaps, mv: Move) -> String {
        let (heap, take) = self.moves.shrinkage(mv);
        format!("h{}-{take}", heap + 1)
    }

    fn picture(&self, state: &Heaps, moves: &[Move]) -> Picture {
        picture::heaps(&self.sizes(state).collect::<Vec<usize>>(), &self.moves, moves)
    }

    fn diagram(&self, state: &Heaps) -> String {
        draw_heaps(self.sizes(state))
    }

    fn stones_in_play(&self, state: &Heaps) -> u32 {
        self.sizes(state).sum::<usize>() as u32
    }

    fn ply_cap(&self) -> usize {
        usize::MAX
    }

    /// Empties a random share of the heaps and shrinks the rest: small positions teach the large.
    fn varied_start(&self, random: &mut Stream) -> Heaps {
        let (emptied, ceiling) = (random.unit(), 1 + random.below(2 * self.largest()));
        self.position(self.heaps.iter().map(|&full| {
            if random.unit() < emptied { 0 } else { random.below(ceiling.min(full.into()) + 1) }
        }))
    }
}
