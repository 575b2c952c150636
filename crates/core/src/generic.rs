//! Small generic functions that the standard library lacks.

use std::any::Any;

/// The index of the first greatest item, and 0 if there is none.
#[inline]
pub fn argmax<T: PartialOrd>(items: impl IntoIterator<Item = T>) -> usize {
    let mut items = items.into_iter().enumerate();
    let Some(first) = items.next() else { return 0 };
    items.fold(first, |best, item| if item.1 > best.1 { item } else { best }).0
}

/// `value` as a `B`, if that is its type. Code for any game uses it to treat some specially.
pub fn downcast<A: Any, B: Any>(value: A) -> Option<B> {
    (&mut Some(value) as &mut dyn Any).downcast_mut::<Option<B>>()?.take()
}
