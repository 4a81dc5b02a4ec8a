//! What all contenders share: the IR that they read and the instructions that they emit.

pub mod code;
pub mod driver;
pub mod ir;

use match_runtime::{__private as internal, Backend, RuleSet};

/// A contender in lowering.
pub trait Selector {
    /// The instructions of `function`, in a buffer that the next call reuses.
    fn lower(&mut self, function: &ir::Function) -> &[code::Inst];
}

/// The rule set of `B`, built anew and with no buffers yet. It is never freed.
pub fn fresh_rules<B: Backend>() -> RuleSet<B> {
    let built = internal::registered::<B>().and_then(internal::build);
    built.expect("the benchmark's rules are sound")
}
