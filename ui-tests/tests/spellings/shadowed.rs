//! Every attribute, where the prelude is missing and its names mean something else.

#[no_implicit_prelude]
mod machine {
    use ::match_runtime::{
        Backend, Handle, match_backend, match_rule, match_rules, matchable_node, node_group,
    };
    use ::std::{option, vec};
    use ::ui_tests::{Cond, Graph, Id};

    macro_rules! shadow {
        ($($name:ident)*) => {$(
            #[allow(dead_code, non_camel_case_types)]
            struct $name;
        )*};
    }

    shadow!(Option Some None Result Ok Err Vec Box String Clone Copy Sized Sync From Into Default);
    shadow!(Fn FnMut Any Node NodeType Ir T B bool usize u32 str);

    #[allow(dead_code)]
    mod core {}

    #[allow(dead_code)]
    mod std {}

    #[derive(
        ::match_runtime::reflect::Data,
        ::std::clone::Clone,
        ::std::fmt::Debug,
        ::std::cmp::PartialEq,
    )]
    pub(super) enum Width {
        Narrow,
        Bits(u8),
    }

    #[matchable_node(shareable)]
    pub(super) struct NumberNode {
        pub(super) value: i64,
        pub(super) width: Width,
    }

    #[matchable_node(inputs(x, y), mirror = cond)]
    pub(super) struct TestNode {
        pub(super) cond: Cond,
        pub(super) x: Id,
        pub(super) y: Id,
    }

    #[matchable_node(id = Id)]
    pub(super) enum Op {
        #[node(commutative)]
        BitAnd(Id, Id),
        #[node(inputs(values), edges(state), writes, results = 0)]
        Print {
            values: vec::Vec<Id>,
            state: option::Option<Id>,
        },
        Symbol(vec::Vec<u8>),
        BitOr(Id, Id),
        BitXor(Id, Id),
    }

    #[matchable_node(id = Id, transparent)]
    pub(super) enum Wrapped {
        Number(NumberNode),
        Test(TestNode),
    }

    #[node_group]
    enum Bit {
        BitAnd,
        BitOr,
        BitXor,
    }

    #[node_group(fields(value: i64))]
    enum Literal {
        Number,
    }

    pub(super) struct Base<'a>(pub(super) &'a mut vec::Vec<i64>);

    #[match_backend]
    impl Backend for Base<'_> {
        type Ir = Graph;
        type Value = i64;
    }

    #[match_rules(set = "base")]
    impl Base<'_> {
        const HIGH: i32 = 1;

        #[match_rule("Literal{value: 0..}=k", priority = Self::HIGH)]
        fn number(&mut self, k: &LiteralNode) -> i64 {
            self.note(k.value)
        }

        #[match_rule("(Bit=op x y)", cost = if x == y { 0 } else { 2 })]
        fn bits(&mut self, op: &BitNode, x: i64, y: i64) -> i64 {
            self.note(match op.kind {
                Bit::BitAnd => x & y,
                Bit::BitOr => x | y,
                Bit::BitXor => x ^ y,
            })
        }

        #[match_rule(
            "(Test{cond: Cond::Greater} x Number=k)",
            when = let limit @ 1.. = k.value && !self.0.contains(&-1)
        )]
        fn test(&mut self, x: i64, limit: i64, root: Handle<Id>, k_id: Id) -> i64 {
            ::std::assert_ne!(root.id(), k_id);
            self.note(if x > limit { x } else { 0 })
        }

        fn note(&mut self, value: i64) -> i64 {
            self.0.push(value);
            value
        }
    }

    #[::match_runtime::match_pattern((Symbol{0: [byte, ..]} | Number{width: Width::Bits(byte)}))]
    fn byte(_: &Graph, byte: u8) -> i64 {
        <i64 as ::std::convert::From<u8>>::from(byte)
    }

    #[match_rule((BitOr (@low_byte?=low x) _), priority = -1, when = false)]
    fn masked(_: &mut Base<'_>, x: i64, low: option::Option<i64>) -> i64 {
        low.unwrap_or(x)
    }

    #[::match_runtime::match_pattern((BitAnd x @byte=mask), inputs(x))]
    fn low_byte(_: &Graph, mask: i64) -> i64 {
        mask
    }

    #[match_rule((Print values..))]
    fn print(base: &mut Base<'_>, values: &[i64]) {
        base.0.extend_from_slice(values);
    }

    pub(super) struct Child<'a>(pub(super) Base<'a>);

    impl<'a> ::std::ops::Deref for Child<'a> {
        type Target = Base<'a>;

        fn deref(&self) -> &Base<'a> {
            &self.0
        }
    }

    impl ::std::ops::DerefMut for Child<'_> {
        fn deref_mut(&mut self) -> &mut Self::Target {
            &mut self.0
        }
    }

    #[match_backend(inherits(Base<'a>), requires("base"))]
    #[allow(clippy::elidable_lifetime_names)]
    impl<'a> Backend for Child<'a> {
        type Ir = Graph;
        type Value = i64;
    }
}

use machine::{Base, Child, NumberNode, Op, TestNode, Width, Wrapped};
use ui_tests::{Cond, Graph};

#[test]
fn rules_work_among_shadowed_names() {
    let mut graph = Graph::default();
    let six = graph.add(NumberNode { value: 6, width: Width::Narrow });
    let three = graph.add(Wrapped::Number(NumberNode { value: 3, width: Width::Bits(2) }));
    let or = graph.add(Op::BitOr(six, three));
    let test = graph.add(Wrapped::Test(TestNode { cond: Cond::Less, x: three, y: or }));
    let _ = graph.add(Op::Print { values: vec![test, six], state: None });
    let _ = graph.add(Op::BitAnd(six, three));

    let mut seen = Vec::new();
    let _ = Child::rules().unwrap().lower(&graph, &mut Child(Base(&mut seen))).unwrap();
    assert_eq!(seen, [6, 3, 7, 7, 7, 6, 2]);
}
