//! A generated set as ISLE's code. The package's name gives its size.

extern crate alloc;

use shapes::Inst;

#[allow(warnings, clippy::all, reason = "ISLE wrote it")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

struct Function<'a>(&'a [Inst]);

impl generated::Context for Function<'_> {
    #[inline(always)]
    fn inst(&mut self, value: u32) -> Inst {
        self.0[value as usize]
    }
}

/// The sum, over `nodes`, of one more than the number of the rule that wins there.
#[inline(never)]
pub fn choose(insts: &[Inst], nodes: &[u32]) -> u64 {
    let mut function = Function(insts);
    let chosen = nodes.iter().map(|&node| generated::constructor_choose(&mut function, node));
    chosen.map(|rule| rule.map_or(0, |rule| u64::from(rule) + 1)).sum()
}
