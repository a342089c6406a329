//! The choice of vector instructions.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. Every set gives the same spans.
#[derive(Debug, Clone, Copy)]
pub struct Vectors(pub(crate) Level);

impl Vectors {
    /// The widest set: detected at run time with the `std` feature, else the build target's.
    #[inline]
    pub fn best() -> Self {
        Self(Level::try_detect().unwrap_or(Level::baseline()))
    }

    /// Every set that this processor has, widest first, for tests and benchmarks.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Self::best().0;
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = {
            use fearless_simd::Simd;
            [
                best.as_avx512().map(Simd::level),
                best.as_avx2().map(Simd::level),
                best.as_sse4_2().map(Simd::level),
                Some(Level::baseline()),
            ]
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self)
    }
}

impl Default for Vectors {
    #[inline]
    fn default() -> Self {
        Self::best()
    }
}
