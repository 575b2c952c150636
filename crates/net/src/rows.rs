//! Matrices for SIMD code.

/// Floats in a block: one AVX-512 register, two of AVX2 or four of NEON.
pub const LANES: usize = 16;

/// Rows of floats, each padded with zeros to whole blocks and aligned to a cache line.
#[derive(Default)]
pub struct Rows {
    floats: Vec<f32>,
    /// Where the first row starts.
    skip: usize,
    count: usize,
    stride: usize,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        let mut rows = Self::default();
        rows.reshape(count, width);
        rows
    }

    /// Leaves the contents arbitrary.
    #[inline]
    pub fn reshape(&mut self, count: usize, width: usize) {
        (self.count, self.stride) = (count, width.next_multiple_of(LANES));
        let needed = count * self.stride + LANES;
        if self.floats.len() < needed {
            self.floats.resize(needed, 0.0);
            self.skip = self.floats.as_ptr().align_offset(4 * LANES).min(LANES);
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.floats[self.skip + index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.floats[self.skip + index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn blocks(&self, index: usize) -> &[[f32; LANES]] {
        self.row(index).as_chunks().0
    }

    #[inline(always)]
    pub fn blocks_mut(&mut self, index: usize) -> &mut [[f32; LANES]] {
        self.row_mut(index).as_chunks_mut().0
    }
}
