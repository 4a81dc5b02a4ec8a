//! Selection: finds the best safe match at a node, and covers a graph with such matches.
//!
//! `search` tries the candidates at one node, and through `operands` at their inputs. What wins stays
//! in the `plan`. The `sweep` does that for every root, from the last to the first.

mod folds;
mod operands;
mod partners;
mod placing;
mod plan;
mod prices;
mod request;
mod search;
mod selection;
mod sharing;
mod strategy;
mod sweep;
mod watch;

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) use partners::MAX_USERS;
pub(crate) use plan::{Choice, Entry, Layout, Plan};
pub(crate) use request::{
    MAX_CONVERSIONS, MAX_NESTING, MAX_OPERAND_NODES, Refusal, Request, Winner,
};
pub(crate) use search::{ANY, Scratch, Search};
pub(crate) use selection::Selection;
pub use strategy::Strategy;
pub(crate) use watch::{Answer, Watch};

/// Clearing a map takes as long as it is large, so one that an outlier has grown is shrunk.
#[inline(never)]
pub(crate) fn empty<K: Eq + Hash, V>(map: &mut FxHashMap<K, V>) {
    let used = map.len();
    map.clear();
    if map.capacity() > 16 * used.max(64) {
        map.shrink_to(used);
    }
}
