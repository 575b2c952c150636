//! Finding the greatest of some items.

/// The index of the first greatest item, and 0 if there is none.
#[inline]
pub fn argmax<T: PartialOrd>(items: impl IntoIterator<Item = T>) -> usize {
    let mut items = items.into_iter().enumerate();
    let Some(mut best) = items.next() else { return 0 };
    for item in items {
        if item.1 > best.1 {
            best = item;
        }
    }
    best.0
}
