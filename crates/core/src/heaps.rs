//! How the moves of a game of heaps are numbered, which is all that the `heaps` network is told.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::vocabulary::Move;

/// What a move does: one heap becomes two, either or both of which may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapMove {
    /// The heap's place among the cells.
    pub heap: usize,
    /// The smaller part, which is 0 unless the heap is split.
    pub smaller: usize,
    /// The larger part.
    pub larger: usize,
}

/// The numbers of the moves in a game of independent heaps.
/// [`Layout::of_heaps`](crate::Layout::of_heaps) takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeapMoves(Numbering);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Numbering {
    /// Each heap has a cell of its own. For each move, the heap and the stones taken.
    Shrinking(Arc<[(usize, usize)]>),
    /// The cells are the heaps that are not empty. A move is named by the stones that it takes, and
    /// by the stones in all the heaps that lie before those.
    Splitting { stones: usize, least: usize, takes: usize },
}

impl HeapMoves {
    /// For positions of at most `stones`, in which a move takes a number within `takes` from one
    /// heap, and may split the rest in two. The stones times the takes must be at most 65,536.
    pub fn new(stones: usize, takes: RangeInclusive<usize>) -> Self {
        Self(Numbering::Splitting { stones, least: *takes.start(), takes: takes.count().max(1) })
    }

    /// The move that takes `take` stones from a heap and splits `smaller` off the rest, which must
    /// leave no fewer. The heaps before it hold `earlier` stones.
    pub fn number(&self, earlier: usize, take: usize, smaller: usize) -> Move {
        Move::new(match self.0 {
            Numbering::Shrinking(_) => earlier + take - 1,
            Numbering::Splitting { least, takes, .. } => (earlier + smaller) * takes + take - least,
        })
    }

    /// What `mv` does to heaps of these sizes, unless it is impossible there.
    #[inline]
    pub fn read(&self, sizes: impl IntoIterator<Item = usize>, mv: Move) -> Option<HeapMove> {
        let mut sizes = sizes.into_iter();
        match self.0 {
            Numbering::Shrinking(ref moves) => {
                let &(heap, take) = moves.get(mv.index())?;
                Some(HeapMove { heap, smaller: 0, larger: sizes.nth(heap)?.checked_sub(take)? })
            }
            Numbering::Splitting { least, takes, .. } => {
                let mut smaller = mv.index() / takes;
                let (heap, size) = sizes.enumerate().find(|&(_, size)| {
                    smaller.checked_sub(size).map(|rest| smaller = rest).is_none()
                })?;
                Some(HeapMove {
                    heap,
                    smaller,
                    larger: size.checked_sub(smaller + least + mv.index() % takes)?,
                })
            }
        }
    }
}

#[doc(hidden)]
impl HeapMoves {
    /// Nim's: the heaps keep their places, and begin with these sizes.
    pub fn shrinking(sizes: &[u16]) -> Self {
        let takes =
            |(heap, &size): (usize, &u16)| (1..=usize::from(size)).map(move |take| (heap, take));
        Self(Numbering::Shrinking(sizes.iter().enumerate().flat_map(takes).collect()))
    }

    /// The heap and the stones taken, by Nim's numbering.
    #[inline]
    pub fn shrinkage(&self, mv: Move) -> (usize, usize) {
        let Numbering::Shrinking(moves) = &self.0 else { unreachable!("these heaps split") };
        moves[mv.index()]
    }

    pub fn count(&self) -> usize {
        match self.0 {
            Numbering::Shrinking(ref moves) => moves.len(),
            Numbering::Splitting { stones, takes, .. } => stones * takes,
        }
    }

    /// The most stones, if heaps can split.
    pub fn splitting_stones(&self) -> Option<usize> {
        match self.0 {
            Numbering::Shrinking(_) => None,
            Numbering::Splitting { stones, .. } => Some(stones),
        }
    }

    /// The cells that may hold a heap.
    #[inline]
    pub fn heaps<'a>(&self, cells: &'a [i16]) -> &'a [i16] {
        match self.0 {
            Numbering::Shrinking(_) => cells,
            Numbering::Splitting { .. } => {
                &cells[..cells.iter().position(|&size| size == 0).unwrap_or(cells.len())]
            }
        }
    }

    /// For a move that is known to be legal.
    #[inline]
    pub fn read_legal(&self, heaps: &[i16], mv: Move) -> HeapMove {
        self.read(heaps.iter().map(|&size| size as usize), mv).expect("the move is legal")
    }
}
