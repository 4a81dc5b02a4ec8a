//! Keeps out the patterns for which ISLE could not choose as the library does.

use crate::Op::{self, *};
use crate::{Leaf, Pattern};

/// What one fused instruction holds.
const MAX_LEAVES: usize = 5;
/// ISLE needs a rule for each order, so more would only slow it.
const MAX_VARIANTS: usize = 8;

pub fn is_admitted(pattern: &Pattern) -> bool {
    let (leaves, variants) = (pattern.leaves(), pattern.variants());
    pattern.size() > 1
        && leaves.len() <= MAX_LEAVES
        && variants.len() <= MAX_VARIANTS
        && !has_constant_node(pattern)
        && coverable(pattern).is_some()
        && !(leaves.iter().any(|leaf| leaf.is_operand()) && overlap(&variants))
        && !variants.iter().any(shadows_a_written_rule)
}

/// A compiler has folded these.
fn has_constant_node(pattern: &Pattern) -> bool {
    let is_constant =
        |input: &Pattern| matches!(input, Pattern::Leaf(leaf, _) if leaf.is_constant());
    let is_arithmetic = pattern.op().is_some_and(|op| op.has_result() && op != Load);
    (is_arithmetic && pattern.inputs().iter().all(is_constant))
        || pattern.inputs().iter().any(has_constant_node)
}

/// The types that a match may cover, or `None` if it could reach one node by two paths. The library
/// folds such a node, and a peer that asks for a single use does not.
fn coverable(pattern: &Pattern) -> Option<Vec<Op>> {
    let mut all = match pattern {
        Pattern::Leaf(Leaf::Address, _) => vec![Add, Shl],
        Pattern::Leaf(Leaf::Source, _) => vec![Load, Add, Shl],
        _ => Vec::new(),
    };
    for input in pattern.inputs() {
        let ops = coverable(input)?;
        if ops.iter().any(|op| all.contains(op)) {
            return None;
        }
        all.extend(ops);
    }
    all.extend(pattern.op());
    Some(all)
}

/// Where two orders match, the library takes the one whose operands cover more, which no priority
/// can say.
fn overlap(variants: &[Pattern]) -> bool {
    variants.iter().enumerate().any(|(index, a)| variants[..index].iter().any(|b| a.overlaps(b)))
}

/// ISLE refuses a rule that can never fire.
fn shadows_a_written_rule(variant: &Pattern) -> bool {
    let with = |op, input: Pattern| Pattern::Node(op, vec![Leaf::Reg.into(), input]);
    let constant = |op, guard| with(op, Leaf::Guarded(guard).into());
    let update = |op| with(Store, Pattern::Node(op, vec![Pattern::of(Load), Leaf::Reg.into()]));
    let written =
        [with(Add, constant(Shl, "scale")), constant(Mul, "log2"), constant(Store, "immediate")];
    let written = written.into_iter().chain([Add, Sub, And, Or, Xor].map(update));
    written.flat_map(|pattern| pattern.variants()).any(|written| variant.subsumes(&written))
}
