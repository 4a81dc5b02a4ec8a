//! Adds the generated rules of a set to the hand-written ones, and compiles them with ISLE.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cranelift_isle::codegen::CodegenOptions;
use shapes::{Leaf, Op, Pattern};

/// From this many rules on, each type of root gets a function of its own, or rustc does not finish.
const SPLIT_FROM: usize = 1000;

/// One above the highest in `written.isle`.
const LEAST_PRIORITY: usize = 3;

struct Variant<'a> {
    number: usize,
    written: &'a Pattern,
    pattern: Pattern,
    priority: usize,
}

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let size = shapes::size_of_package();
    let patterns = shapes::generated_rules(size);
    let generated: String = variants(&patterns).iter().map(rule).collect();
    let rules = [include_str!("prelude.isle"), include_str!("written.isle"), &generated].concat();
    let rules = if size < SPLIT_FROM { rules } else { split_by_root(rules, &patterns) };
    let source = out.join("rules.isle");
    std::fs::write(&source, rules).expect("OUT_DIR is writable");
    let options = CodegenOptions { exclude_global_allow_pragmas: true, ..Default::default() };
    let code = cranelift_isle::compile::from_files([source], &options).expect("the rules compile");
    std::fs::write(out.join("rules.rs"), tuned(code)).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=../isle/build.rs");
}

/// Every order of every rule that can fire, with as few priorities as their overlaps allow: ISLE
/// merges the tests of rules best where it is free to reorder them.
fn variants(rules: &[Pattern]) -> Vec<Variant<'_>> {
    let mut variants: Vec<Variant> = Vec::new();
    for (number, written) in rules.iter().enumerate() {
        for pattern in written.variants() {
            if !variants.iter().any(|better| better.pattern.subsumes(&pattern)) {
                variants.push(Variant { number, written, pattern, priority: 0 });
            }
        }
    }
    for index in (0..variants.len()).rev() {
        let pattern = &variants[index].pattern;
        let beaten = variants[index + 1..].iter().filter(|other| other.pattern.overlaps(pattern));
        let least = beaten.map(|other| other.priority + 1).max();
        variants[index].priority = least.unwrap_or(LEAST_PRIORITY);
    }
    variants
}

fn rule(Variant { number, written, pattern, priority }: &Variant) -> String {
    let (mut words, mut operand) = (Vec::new(), None);
    for (n, leaf) in written.leaves().into_iter().enumerate() {
        match leaf {
            Leaf::Reg => words.push(format!("(word_of_register v{n})")),
            Leaf::Const => words.push(format!("(word_of_constant v{n})")),
            Leaf::Guarded(_) => words.push(format!("(word_of_binding v{n})")),
            Leaf::Address => operand = Some(format!("(in_memory (address v{n} 1) 0)")),
            Leaf::Source => operand = Some(format!("(source v{n})")),
            Leaf::Exactly(_) => {}
        }
    }
    words.resize(5, "0".into());
    let mut emit = format!("(emit_fused {number} id {})", words.join(" "));
    if let Some(operand) = operand {
        emit = format!("(emit_prefix {emit} {operand})");
    }
    let Pattern::Node(op, inputs) = pattern else { unreachable!("a rule has a root") };
    if *op == Op::Branch {
        emit = format!("(emit_arguments {emit} args)");
    }
    format!("(rule {priority} (lower id {}) {emit})\n", node(*op, inputs))
}

fn node(op: Op, inputs: &[Pattern]) -> String {
    let inputs = inputs.iter().map(input).collect::<Vec<_>>().join(" ");
    match op {
        Op::Eqz | Op::Select => format!("(Op.{op:?} {inputs})"),
        Op::Extend | Op::Store => format!("(Op.{op:?} _ _ {inputs})"),
        Op::Load => format!("(Op.Load _ _ _ _ {inputs})"),
        Op::Branch => format!("(Op.Branch {inputs} _ _ args)"),
        _ => format!("(Op.{op:?} _ {inputs})"),
    }
}

fn input(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Leaf(Leaf::Const, n) => format!("(constant v{n})"),
        Pattern::Leaf(Leaf::Exactly(value), _) => format!("(constant {value})"),
        Pattern::Leaf(Leaf::Guarded(guard), n) => format!("(constant ({guard} v{n}))"),
        Pattern::Leaf(_, n) => format!("v{n}"),
        Pattern::Node(Op::Load, inputs) => format!("(sinking {})", node(Op::Load, inputs)),
        Pattern::Node(op, inputs) => format!("(single {})", node(*op, inputs)),
    }
}

fn split_by_root(mut rules: String, patterns: &[Pattern]) -> String {
    for op in patterns.iter().filter_map(Pattern::op).collect::<BTreeSet<_>>() {
        let head = |term: &str| format!("({term} id (Op.{op:?} ");
        rules = rules.replace(&head("lower"), &head(&format!("lower_{op:?}")));
        let inputs: Vec<_> = (0..op.arity()).map(|n| Pattern::Leaf(Leaf::Reg, n)).collect();
        rules += &format!(
            "(decl lower_{op:?} (Id Op) Unit)\n(rule (lower id root @ {}) (lower_{op:?} id root))\n",
            node(op, &inputs)
        );
    }
    rules
}

/// An extractor of ISLE returns a node by value, which here would clone its lists. So `op` moves to
/// a trait that lends the node. The terms for operands are inlined, as the hand-written ones are.
fn tuned(code: String) -> String {
    let lending = [
        ("fn op(&mut self, arg0: Id) -> Op;", ""),
        ("&C::op(", "C::op("),
        ("<C: Context>(", "<'a, C: Context + Nodes<'a>>("),
    ];
    let inlining = ["address", "sum", "source", "ordered", "either", "flags", "update", "lower"]
        .map(|term| format!("pub fn constructor_{term}<"))
        .map(|head| (head.clone(), format!("#[inline(always)] {head}")));
    let edits = lending.map(|(from, to)| (from.into(), to.into())).into_iter().chain(inlining);
    edits.fold(code, |code, (from, to): (String, String)| {
        assert!(code.contains(&from), "ISLE no longer writes `{from}`");
        code.replace(&from, &to)
    })
}
