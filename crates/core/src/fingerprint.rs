//! A hash that is long enough to stand for what it hashes.

use std::hash::Hash;

use siphasher::sip128::{Hasher128, SipHasher13};

/// Among a trillion values, two share a fingerprint with a chance of about 1e-15.
#[inline]
pub fn fingerprint(value: &impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish128().as_u128()
}
