//! Python's integers, which have no bounds, as Rust's.

use std::ops::RangeInclusive;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub const ANY: RangeInclusive<i128> = 0..=u64::MAX as i128;

pub fn whole<T: TryFrom<i128>>(
    name: &str,
    value: i128,
    range: RangeInclusive<i128>,
) -> PyResult<T> {
    T::try_from(value).ok().filter(|_| range.contains(&value)).ok_or_else(|| {
        let (least, most) = range.into_inner();
        PyValueError::new_err(format!("{name} is from {least} to {most}, not {value}"))
    })
}
