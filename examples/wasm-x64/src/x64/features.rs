//! The optional instructions that rules may use.

/// Extensions beyond baseline x86-64. Every rule that needs one has a plain alternative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// `popcnt`.
    pub popcnt: bool,
    /// `lzcnt`.
    pub lzcnt: bool,
    /// `tzcnt`, `andn`, `blsr`, `blsi` and `blsmsk`.
    pub bmi1: bool,
    /// `shlx`, `shrx`, `sarx` and `rorx`.
    pub bmi2: bool,
    /// `roundss` and `roundsd`.
    pub sse41: bool,
}

impl Features {
    /// What every x86-64 processor has.
    pub const BASELINE: Self = Self::all(false);
    /// Every extension, as on processors of the x86-64-v3 level.
    pub const V3: Self = Self::all(true);

    const fn all(on: bool) -> Self {
        Self { popcnt: on, lzcnt: on, bmi1: on, bmi2: on, sse41: on }
    }

    /// What this processor has.
    #[cfg(target_arch = "x86_64")]
    pub fn host() -> Self {
        Self {
            popcnt: is_x86_feature_detected!("popcnt"),
            lzcnt: is_x86_feature_detected!("lzcnt"),
            bmi1: is_x86_feature_detected!("bmi1"),
            bmi2: is_x86_feature_detected!("bmi2"),
            sse41: is_x86_feature_detected!("sse4.1"),
        }
    }

    /// Every extension, since the code is not going to run on this processor.
    #[cfg(not(target_arch = "x86_64"))]
    pub fn host() -> Self {
        Self::V3
    }

    /// The first of these extensions that `available` lacks.
    pub(crate) fn missing_from(self, available: Self) -> Option<&'static str> {
        [
            ("POPCNT", self.popcnt, available.popcnt),
            ("LZCNT", self.lzcnt, available.lzcnt),
            ("BMI1", self.bmi1, available.bmi1),
            ("BMI2", self.bmi2, available.bmi2),
            ("SSE4.1", self.sse41, available.sse41),
        ]
        .into_iter()
        .find_map(|(name, wanted, present)| (wanted && !present).then_some(name))
    }
}
