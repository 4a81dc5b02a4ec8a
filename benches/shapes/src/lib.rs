//! The generated rules, apart from any matcher's syntax. For build scripts.

mod admit;
mod generate;
mod op;
mod pattern;

pub use op::Op;
pub use pattern::{Leaf, Pattern};

/// Every set starts with this many hand-written rules.
const WRITTEN_RULES: usize = 30;
/// Larger sets are generated only for a package whose feature `full` is on.
const LARGEST_QUICK_SET: usize = 300;

/// The generated rules stand above every hand-written one.
pub const LEAST_PRIORITY: usize = 2;

/// The generated patterns of a set of `size` rules, in order of preference.
pub fn generated_rules(size: usize) -> Vec<Pattern> {
    generate::patterns(size.saturating_sub(WRITTEN_RULES))
}

/// The number of rules that a package such as `isle-300` holds.
pub fn size_of_package() -> usize {
    let name = std::env::var("CARGO_PKG_NAME").expect("Cargo names the package");
    let size = name.rsplit('-').next().and_then(|size| size.parse().ok());
    let size = size.expect("the name ends in a number");
    let is_full = std::env::var_os("CARGO_FEATURE_FULL").is_some();
    if size <= LARGEST_QUICK_SET || is_full { size } else { WRITTEN_RULES }
}
