//! Matrix products, and casts that do nothing.

use match_runtime::{Ir, Patch, build, match_rule, match_rules};

use super::{Fuse, phase};
use crate::ops::*;
use crate::tensor::{DOUBLE, FLOAT, FLOAT16};
use crate::{Graph, Value};

#[match_rules]
impl Fuse {
    // Exporters write a cast wherever the source code has one. It stays if its name must.
    #[match_rule("(Cast{to} x)", phase = phase::CLEAN,
        when = to != 0 && graph[x_id].element == to && !uses.is_output(root_id)
            && uses.users(root_id).all(|user| !matches!(graph.node(user), Some(Op::Unknown { .. }))))]
    fn needless_cast(&mut self, x: Value) -> Value {
        x
    }

    // `Gemm` takes matrices alone, and its addend cannot widen the product.
    #[match_rule("(Add (MatMul=product a b) c)", exclusive, phase = phase::REST,
        when = [a_id, b_id].iter().all(|&it| graph[it].rank() == Some(2))
            && matches!(graph[root_id].element, FLOAT | FLOAT16 | DOUBLE)
            && graph[root_id].has_type_of(&graph[product_id]))]
    fn gemm(&mut self, a: Value, b: Value, c: Value, patch: &mut Patch<Graph>) -> Value {
        build!(patch, (Gemm a b c))
    }
}
