//! The choice of vector instructions.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. Every set gives the same spans.
#[derive(Debug, Clone, Copy)]
pub struct Vectors(pub(crate) Level);

impl Vectors {
    /// The widest set that this processor has, or the one among them that the environment
    /// variable `JSIFT_VECTORS` [names](Self::name). Without the `std` feature, the build target's.
    #[inline]
    pub fn best() -> Self {
        #[cfg(feature = "std")]
        {
            extern crate std;
            static CHOSEN: std::sync::LazyLock<Vectors> = std::sync::LazyLock::new(|| {
                let wanted = std::env::var_os("JSIFT_VECTORS").unwrap_or_default();
                Vectors::available().find(|it| wanted == it.name()).unwrap_or(Vectors::widest())
            });
            *CHOSEN
        }
        #[cfg(not(feature = "std"))]
        Self::widest()
    }

    fn widest() -> Self {
        Self(Level::try_detect().unwrap_or(Level::baseline()))
    }

    /// Every set that this processor has, widest first, for tests and benchmarks.
    pub fn available() -> impl Iterator<Item = Self> {
        let widest = Self::widest().0;
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = {
            use fearless_simd::Simd;
            [
                widest.as_avx512().map(Simd::level),
                widest.as_avx2().map(Simd::level),
                widest.as_sse4_2().map(Simd::level),
                Some(Level::baseline()),
            ]
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(widest)];
        levels.into_iter().flatten().map(Self)
    }

    /// `avx512`, `avx2`, `sse4.2`, or `baseline` for the set that the build target always has:
    /// SSE2 or NEON.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            _ => "baseline",
        }
    }
}

impl Default for Vectors {
    #[inline]
    fn default() -> Self {
        Self::best()
    }
}
