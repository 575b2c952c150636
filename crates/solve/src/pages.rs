//! Memory for tables that are read at random.

use bytemuck::Zeroable;

/// A zeroed table, which costs nothing until it is touched.
///
/// On Linux it asks for huge pages: with small ones, most of a lookup's time goes on the page
/// table.
pub fn zeroed_table<T: Zeroable>(length: usize) -> Vec<T> {
    let mut table: Vec<T> = bytemuck::zeroed_vec(length);
    advise_huge_pages(&mut table);
    table
}

/// Starts to bring an entry into the processor's cache, and does not wait for it.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "std has no stable prefetch"))]
pub fn prefetch<T>(entry: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it changes no memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(entry).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = entry;
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "madvise has no safe wrapper for memory that a Vec owns")]
fn advise_huge_pages<T>(table: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = table.as_mut_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    if let Some(length) = size_of_val(table).checked_sub(skip) {
        let (start, length) = (start.wrapping_add(skip).cast(), length - length % HUGE_PAGE);
        // SAFETY: the range lies within `table`, and this advice leaves its contents as they are.
        let _ = unsafe { rustix::mm::madvise(start, length, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut [T]) {}
