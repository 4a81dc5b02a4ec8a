//! Generated code trips no lint, sets no lint level of its own, and follows the user's levels.

#![allow(clippy::unused_self, reason = "the rules emit nothing")]

/// Rules of every form, in a module that forbids what it can.
mod strict {
    #![forbid(dead_code, deprecated, irrefutable_let_patterns, non_camel_case_types)]
    #![forbid(non_snake_case, unreachable_code, unreachable_patterns, unused_braces)]
    #![forbid(unused_imports, unused_mut, unused_parens, unused_variables, non_local_definitions)]
    #![forbid(explicit_outlives_requirements, let_underscore_drop, missing_copy_implementations)]
    #![forbid(missing_debug_implementations, redundant_lifetimes, single_use_lifetimes)]
    #![forbid(trivial_casts, trivial_numeric_casts, unnameable_types, unused_import_braces)]
    #![deny(clippy::nursery, clippy::restriction)]
    #![allow(
        clippy::arbitrary_source_item_ordering,
        clippy::blanket_clippy_restriction_lints,
        clippy::implicit_return,
        clippy::field_scoped_visibility_modifiers,
        clippy::min_ident_chars,
        clippy::missing_const_for_fn,
        clippy::missing_trait_methods,
        clippy::needless_pass_by_ref_mut,
        clippy::pub_with_shorthand,
        clippy::single_call_fn,
        clippy::single_char_lifetime_names,
        reason = "the code that is written here trips these"
    )]

    use match_runtime::{
        Backend, Handle, build, match_backend, match_pattern, match_rule, match_rules,
        matchable_node,
    };
    use ui_tests::rewrites::{Changes, ForkNode, InvokeNode, NumberNode, SumNode, TreeId};
    use ui_tests::{AddNode, CallNode, CmpNode, Cond, ConstNode, Graph, Id, MulNode, Reg};

    pub(super) fn built(x: TreeId, xs: &[TreeId], patch: &mut Changes<'_>) -> TreeId {
        let bits = 8;
        build!(patch, (Invoke (Sum {xs.first().unwrap_or(&x)} Number{value: 1, bits}) x xs.. (Fork [] xs.. _)))
    }

    trait Base {
        fn limit(&self) -> i64;
    }

    #[match_backend]
    impl Backend for dyn Base + '_ {
        type Ir = Graph;
        type Value = Reg;
    }

    #[match_rules]
    impl dyn Base + '_ {
        #[match_rule("Const=k", when = (k.value < self.limit()), cost = (u32::from(k.value > 0)))]
        fn constant(&mut self) -> Reg {
            Reg::default()
        }
    }

    pub(super) struct Arm<'a>(pub(super) &'a i64);

    impl Base for Arm<'_> {
        fn limit(&self) -> i64 {
            *self.0
        }
    }

    #[match_backend(inherits(dyn Base))]
    impl Backend for Arm<'_> {
        type Ir = Graph;
        type Value = Reg;
    }

    #[match_rules]
    impl Arm<'_> {
        #[match_rule("(Add|Mul x Const=rightValue)", when = let shift = rightValue.value && shift > 0)]
        fn binary(&mut self, x: Reg, _shift: i64) -> Reg {
            x
        }

        #[match_rule((Cmp{cond: (Cond::Less | Cond::Greater)} x y), when = x != y)]
        #[match_rule("(Call x y args..)", when = args.len() == 1)]
        #[match_rule("(Call x y args..)", when = args.any(|other| other == y))]
        fn other(&mut self, x: Reg, _y: Handle<Id>) -> Reg {
            x
        }
    }

    #[matchable_node(id = Id)]
    enum Operation<'a> {
        Symbol { name: &'a str, offsets: Vec<i64> },
        Widen(Id),
    }

    const _: [fn() -> Operation<'static>; 2] =
        [|| Operation::Symbol { name: "", offsets: Vec::new() }, || Operation::Widen(Id(0))];

    #[match_pattern("(Symbol{name: \"a\" | \"b\", offsets: [value, ..]} | &Const{value})", when = value < arm.limit())]
    fn small(arm: &Arm<'_>, value: i64) -> i64 {
        value.min(arm.limit())
    }

    #[match_pattern((Mul x @small=factor), inputs(x))]
    fn scaled(_arm: &Arm<'_>, factor: i64) -> i64 {
        factor
    }

    #[match_rule((Add (Widen?=wide (@scaled?=factor x)) Const{value}), when = wide.is_some() && factor != Some(&value))]
    fn indexed(_: &mut Arm<'_>, x: Reg, _wide: Option<&WidenNode>, _factor: Option<i64>) -> Reg {
        x
    }

    #[match_rule("(Mul x Const{value: 1})", when = backend.limit() * 2 > 0)]
    #[expect(clippy::arithmetic_side_effects, reason = "only the guard fulfils it")]
    fn identity(backend: &mut Arm<'_>, x: Reg) -> Reg {
        if backend.limit() > 1 { x } else { Reg::default() }
    }
}

mod levels {
    use match_runtime::{match_rule, match_rules};
    use ui_tests::{ConstNode, Reg};

    #[deprecated]
    const OLD: i64 = 1;

    #[deprecated]
    type OldNode = ConstNode;

    ui_tests::backend!(Arm);

    #[match_rules]
    impl Arm {
        #[allow(deprecated)]
        #[match_rule(Old{value: OLD}=k, when = k.value == OLD, cost = u32::from(OLD > 0))]
        fn allowed(&mut self, _k: &OldNode) -> Reg {
            Reg("allowed".into())
        }

        #[match_rule("Const{value: OLD}")]
        #[cfg_attr(test, expect(deprecated, reason = "only the pattern fulfils it"))]
        fn expected(&mut self) -> Reg {
            Reg::default()
        }

        #[match_rule("Const=k", when = k.value == OLD)]
        fn inner(&mut self) -> Reg {
            #![allow(deprecated)]
            Reg::default()
        }
    }

    #[expect(deprecated)]
    #[match_rules]
    impl Arm {
        #[match_rule("Const", priority = -i32::from_be_bytes([0, 0, 0, OLD.to_le_bytes()[0]]))]
        fn block(&mut self) -> Reg {
            Reg::default()
        }
    }

    #[match_rule("Const=k", when = k.value == OLD)]
    #[expect(deprecated)]
    fn function(_: &mut Arm) -> Reg {
        Reg::default()
    }

    #[test]
    fn they_reach_guards_costs_and_patterns() {
        let mut graph = ui_tests::Graph::default();
        let _ = graph.add(ConstNode { value: 1 });
        assert_eq!(Arm::rules().unwrap().lower(&graph, &mut Arm).unwrap(), [Reg("allowed".into())]);
    }
}

mod deprecated_rules {
    #![forbid(deprecated)]

    use match_runtime::{match_rule, match_rules};
    use ui_tests::{ConstNode, Reg};

    ui_tests::backend!(Arm);

    #[match_rules]
    impl Arm {
        #[deprecated]
        #[match_rule("Const=k", when = let Some(half) = k.value.checked_div(2))]
        fn method(&mut self, half: i64) -> Reg {
            Reg(half.to_string())
        }
    }

    trait Legacy {
        #[deprecated]
        fn of_trait(&mut self) -> Reg;
    }

    #[match_rules]
    impl Legacy for Arm {
        #[match_rule("Const")]
        fn of_trait(&mut self) -> Reg {
            Reg::default()
        }
    }

    #[match_rule("Const")]
    #[cfg_attr(test, deprecated)]
    fn function(_: &mut Arm) -> Reg {
        Reg::default()
    }

    #[test]
    fn they_warn_nobody() {
        assert_eq!(Arm::rules().unwrap().iter().len(), 3);
    }
}

#[test]
fn rules_work_under_the_strictest_lints() {
    let mut graph = ui_tests::Graph::default();
    let _ = graph.add(ui_tests::ConstNode { value: 1 });
    let rules = strict::Arm::rules().unwrap();
    assert!(rules.lower(&graph, &mut strict::Arm(&2)).is_ok());
    assert!(rules.lower(&graph, &mut strict::Arm(&1)).is_err());
}

const _: fn(
    match_runtime::tree::TreeId,
    &[match_runtime::tree::TreeId],
    &mut ui_tests::rewrites::Changes<'_>,
) -> match_runtime::tree::TreeId = strict::built;
