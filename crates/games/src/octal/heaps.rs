//! A row of heaps that can split, in a fixed number of bits.

use cairn_core::Seat;

const WORDS: usize = 16;

/// A position in an octal game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SplitHeaps {
    /// From the lowest bit: a zero for each stone of a heap, and a one after each heap.
    words: [u64; WORDS],
    pub(super) mover: Seat,
}

#[doc(hidden)]
impl SplitHeaps {
    /// The most that the stones and the heaps come to together.
    pub const ROOM: usize = 64 * WORDS;

    #[inline]
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut words = [0; WORDS];
        let mut bit = 0;
        for size in sizes {
            bit += size;
            words[bit / 64] |= 1 << (bit % 64);
            bit += 1;
        }
        Self { words, mover: Seat::First }
    }

    #[inline]
    pub fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        let mut index = 0;
        let mut word = self.words[0];
        let mut start = 0;
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.words.get(index)?;
            }
            let end = 64 * index + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(end - std::mem::replace(&mut start, end + 1))
        })
    }
}
