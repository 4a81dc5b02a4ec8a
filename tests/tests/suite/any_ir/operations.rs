//! `operations!`: one node type with an opcode, inputs and attributes.

use fastrand::Rng;
use match_runtime::__private::same_data;
use match_runtime::{Effect, Node as _, operations};

#[derive(Clone, Debug, PartialEq)]
enum Attribute {
    Int(i64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    opcode: String,
    inputs: Vec<Option<usize>>,
    results: usize,
    attributes: Vec<(String, Attribute)>,
}

operations! {
    from node: Node {
        opcode: &str = &node.opcode,
        inputs: usize = node.inputs.iter().copied(),
        results = node.results,
        attributes: Attribute = &node.attributes,
    }
    attributes {
        i64 = Attribute::Int,
        String = Attribute::Text,
        bool = (|a| [0, 1].map(Attribute::Int).contains(a).then(|| *a == Attribute::Int(1)), |b| Attribute::Int(b.into())),
    }
    #[derive(Clone, Debug, PartialEq)]
    enum Op {
        #[node(commutative)] Add(a, b),
        Clip(x, low?, high?),
        Concat(parts..) { axis: i64 },
        Slice(x, bounds?..) { is_strict as "isStrict": bool = false, r#type: Option<String> },
        Sum(x) { axis: i64 = -1 },
        SumAlong(x, axis) = "Sum",
        #[node(results = many)] Split(x),
        #[node(writes, results = 0)] Print(x) { .. },
        #[cfg(not(test))] Absent,
    }
}

fn node(opcode: &str, inputs: &[Option<usize>], attributes: &[(&str, i64)]) -> Node {
    let attributes = attributes.iter().map(|&(name, value)| (name.into(), Attribute::Int(value)));
    Node {
        opcode: opcode.into(),
        inputs: inputs.into(),
        results: 1,
        attributes: attributes.collect(),
    }
}

fn build(op: Op) -> Node {
    let parts = op.encode().unwrap();
    let attributes = parts.attributes.into_iter().map(|(name, value)| (name.into(), value));
    let (opcode, attributes) = (parts.opcode.into(), attributes.collect());
    Node { opcode, inputs: parts.inputs, results: parts.results, attributes }
}

#[test]
fn a_node_is_the_first_operation_that_it_fits() {
    let (x, y) = (Some(1), Some(2));
    let decode = |opcode, inputs, attributes| Op::decode(&node(opcode, inputs, attributes));
    assert_eq!(decode("Add", &[x, y, None][..], &[][..]), Op::Add { a: 1, b: 2 });
    assert_eq!(
        Op::decode(&node("Clip", &[x, None, y], &[])),
        Op::Clip { x: 1, low: None, high: y }
    );
    assert_eq!(Op::decode(&node("Sum", &[x], &[])), Op::Sum { x: 1, axis: -1 });
    assert_eq!(Op::decode(&node("Sum", &[x], &[("axis", 3)])), Op::Sum { x: 1, axis: 3 });
    assert_eq!(Op::decode(&node("Sum", &[x, y], &[])), Op::SumAlong { x: 1, axis: 2 });
    let slice = Op::Slice { x: 1, bounds: vec![None, y], is_strict: true, r#type: None };
    assert_eq!(Op::decode(&node("Slice", &[x, None, y, None], &[("isStrict", 1)])), slice);
    assert_eq!(build(slice), node("Slice", &[x, None, y], &[("isStrict", 1)]));
    let split = Node { results: 3, ..node("Split", &[x], &[]) };
    assert_eq!(Op::decode(&split), Op::Split { x: 1, results: 3 });
}

#[test]
fn a_node_that_fits_nothing_is_unknown_and_writes() {
    let (x, y) = (Some(1), Some(2));
    let misfits = [
        node("Einsum", &[x], &[]),
        node("Absent", &[], &[]),
        node("Add", &[x], &[]),
        node("Add", &[x, y, None, x], &[]),
        node("Add", &[x, y], &[("axis", 0)]),
        Node { results: 2, ..node("Add", &[x, y], &[]) },
        node("Concat", &[x, y], &[]),
        node("Concat", &[x, None, y], &[("axis", 0)]),
        node("Sum", &[x], &[("axis", 0), ("axis", 1)]),
        node("Slice", &[x], &[("type", 0)]),
        node("Slice", &[x], &[("isStrict", 2)]),
    ];
    for misfit in misfits {
        let op = Op::decode(&misfit);
        assert_eq!(
            (op.class().name(), op.class().effect()),
            ("Unknown", Effect::Writes),
            "{misfit:?}"
        );
        assert!(!same_data(&op, &op));
        assert!(op.encode().is_err());
    }
}

#[test]
fn no_node_loses_an_edge_and_a_built_one_reads_back() {
    let opcodes = ["Add", "Clip", "Concat", "Slice", "Sum", "Split", "Print", "Other"];
    let (mut rng, mut known) = (Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let inputs: Vec<_> =
            (0..rng.usize(..5)).map(|id| (rng.u8(..4) > 0).then_some(id)).collect();
        let mut attribute = |_| (rng.choice(["axis", "isStrict", "type"]).unwrap(), rng.i64(0..3));
        let attributes = [0, 1].map(&mut attribute);
        let node = node(rng.choice(opcodes).unwrap(), &inputs, &attributes[..rng.usize(..3)]);
        let op = Op::decode(&Node { results: rng.usize(..3), ..node });
        let mut edges = Vec::new();
        op.for_each_edge(&mut |_, id| edges.push(id));
        assert_eq!(edges, Vec::from_iter(inputs.into_iter().flatten()));
        if !matches!(op, Op::Unknown { .. }) {
            known += 1;
            assert_eq!(format!("{:?}", Op::decode(&build(op.clone()))), format!("{op:?}"));
        }
    }
    assert!(known > 500, "{known}");
}

mod with_an_enum {
    use match_runtime::{Access, Node as _, operations};

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Opcode {
        Neg,
        Fill,
        Shift(bool),
    }

    operations! {
        from inst: (Opcode, Vec<u32>) {
            opcode: Opcode = inst.0,
            inputs: u32 = inst.1.iter().copied(),
        }
        #[derive(Debug, PartialEq)]
        enum Inst {
            Neg(x),
            #[node(in_place(buffer))] Fill(buffer),
            ShiftLeft(x, amount) = Opcode::Shift(true),
        }
    }

    #[test]
    fn an_opcode_is_the_variant_of_the_same_name_unless_it_is_given() {
        assert_eq!(Inst::decode(&(Opcode::Neg, vec![4])), Inst::Neg { x: 4 });
        let parts = Inst::decode(&(Opcode::Shift(true), vec![4, 5])).encode().unwrap();
        assert_eq!((parts.opcode, parts.inputs), (Opcode::Shift(true), vec![Some(4), Some(5)]));
        assert_eq!(Inst::decode(&(Opcode::Shift(false), vec![4, 5])).class().name(), "Unknown");
    }

    #[test]
    fn a_misfit_may_still_overwrite_its_inputs() {
        let misfit = Inst::decode(&(Opcode::Fill, vec![4, 5]));
        assert_eq!(misfit.class().inputs()[0].access(), Access::InPlace);
    }
}
