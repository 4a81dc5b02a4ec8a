//! The GELU activation, exact and approximated.

use match_runtime::{Patch, build, match_pattern, match_rule, match_rules};

use super::leaves::*;
use super::{Fuse, phase};
use crate::ops::*;
use crate::{Graph, Value};

/// The first opset that has `Gelu`. Older ones get onnxruntime's.
const STANDARD_GELU: i64 = 20;

/// Twice the standard normal distribution function.
#[match_pattern("(Add @one (Erf ((Div x @sqrt_2) | (Mul x @sqrt_half))))", inputs(x))]
fn twice_phi(_: &Graph) {}

#[match_pattern(
    "(Add @one (Tanh ((Mul @sqrt_2_over_pi (Add x (Mul @cube_weight (Pow x @three))))
                    | (Mul @sqrt_2_over_pi (Add x (Mul @cube_weight x x x)))
                    | (Mul @sqrt_2_over_pi x (Add @one (Mul @cube_weight x x))))))",
    inputs(x)
)]
fn twice_phi_by_tanh(_: &Graph) {}

#[match_rules]
impl Fuse {
    #[match_rule("((Mul x (@twice_phi x) @half) | (Div (Mul x (@twice_phi x)) @two))",
        exclusive, phase = phase::RECOGNISE, when = is_elementwise(graph, root_id, x_id))]
    fn gelu(&mut self, x: Value, graph: &Graph, patch: &mut Patch<Graph>) -> Value {
        match graph.opset {
            STANDARD_GELU.. => build!(patch, (Gelu x)),
            _ => build!(patch, (ErfGelu x)),
        }
    }

    #[match_rule("(Mul x (@twice_phi_by_tanh x) @half)",
        exclusive, phase = phase::RECOGNISE, when = is_elementwise(graph, root_id, x_id))]
    fn fast_gelu(&mut self, x: Value, patch: &mut Patch<Graph>) -> Value {
        build!(patch, (FastGelu x))
    }

    #[match_rule(r#"((ErfGelu (Add x bias)) | (Gelu{approximate: None | Some("none")} (Add x bias)))"#,
        exclusive, phase = phase::COMBINE,
        when = is_elementwise(graph, root_id, x_id) && is_row(graph, bias_id, x_id))]
    fn bias_gelu(&mut self, x: Value, bias: Value, patch: &mut Patch<Graph>) -> Value {
        build!(patch, (BiasGelu x bias))
    }

    #[match_rule(r#"((FastGelu (Add x bias)) | (Gelu{approximate: Some("tanh")} (Add x bias)))"#,
        exclusive, phase = phase::COMBINE,
        when = is_elementwise(graph, root_id, x_id) && is_row(graph, bias_id, x_id))]
    fn bias_fast_gelu(&mut self, x: Value, bias: Value, patch: &mut Patch<Graph>) -> Value {
        build!(patch, (FastGelu x bias))
    }
}
