//! Guessing which move passes a test soonest. A guess affects the size of a proof, never its
//! result.

use super::packed::{Packed, Row, Step};

/// Higher for a move that is likelier to reach `target` with a small proof.
///
/// Short proofs matter more than strong moves: ordering by a look ahead, or by iterative deepening,
/// favours hoarding and was measured to need more nodes. The weights come from a coordinate search
/// on the nodes that random 30-stone positions take.
#[inline(always)]
pub fn priority<R: Row>(step: &Step<R>, pit: u8, target: i32) -> i32 {
    let Some(Packed { own, other }) = step.next else { return 0 };
    let (mine, theirs) = if step.again { (own, other) } else { (other, own) };
    // With stones to spare, bank them; when short of the target, keep them on one's own side.
    let need = target.clamp(-8, 8);
    let stones = step.gain * (64 - 9 * need) / 8 + (mine.stones() - theirs.stones()) * need / 4;
    200 * i32::from(step.again) + 16 * i32::from(step.gain > 0) + stones + 2 * i32::from(pit)
        - 16 * theirs.occupied()
}
