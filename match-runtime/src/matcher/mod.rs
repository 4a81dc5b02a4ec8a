//! Finds the rules whose patterns match at a node, and binds their captures.
//!
//! The `index` narrows all variants down to a few candidates, and `bind` runs one. Both read a
//! `subject`. Nothing here knows about use counts or effects.

mod bind;
mod found;
mod index;
mod orders;
mod query;
mod subject;
mod variant;

pub(crate) use bind::{Matcher, Mismatch, Reason, SLOTS, Slots};
pub use found::Match;
pub(crate) use index::{Candidates, Index, List};
pub(crate) use orders::{FitMemo, MAX_ORDERS, Orders};
pub(crate) use query::Query;
pub(crate) use subject::Analysed;
pub(crate) use variant::{Demand, Variant};
