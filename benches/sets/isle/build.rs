//! Writes a generated set as ISLE rules, and compiles them to Rust.

use std::path::PathBuf;

use cranelift_isle::codegen::CodegenOptions;
use shapes::{Op, Pattern};

/// From this many rules on, each root kind gets a function of its own, or rustc does not finish.
const SPLIT_FROM: usize = 1000;

struct Variant {
    rule: usize,
    pattern: Pattern,
    priority: usize,
}

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let size = shapes::size_of_package();
    let variants = variants(&shapes::rule_set(size));
    let rules = if size < SPLIT_FROM { one_term(&variants) } else { term_per_root(&variants) };
    let source = out.join("rules.isle");
    std::fs::write(&source, prelude() + &rules).expect("OUT_DIR is writable");
    let options = CodegenOptions { exclude_global_allow_pragmas: true, ..Default::default() };
    let code = cranelift_isle::compile::from_files([source], &options).expect("the rules compile");
    std::fs::write(out.join("rules.rs"), code).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=../isle/build.rs");
}

/// Every order of every rule, with as few priorities as their overlaps allow: ISLE merges the
/// tests of rules best where it is free to reorder them.
fn variants(rules: &[Pattern]) -> Vec<Variant> {
    let mut variants: Vec<Variant> = Vec::new();
    for (rule, written) in rules.iter().enumerate().rev() {
        for pattern in written.variants() {
            let beaten = variants.iter().filter(|other| other.pattern.overlaps(&pattern));
            let priority = beaten.map(|other| other.priority + 1).max().unwrap_or(0);
            variants.push(Variant { rule, pattern, priority });
        }
    }
    variants
}

fn prelude() -> String {
    let variants = Op::ALL.iter().map(|op| {
        let fields: String = op.inputs().iter().map(|name| format!(" ({name} u32)")).collect();
        format!("\n  ({op:?}{fields})")
    });
    format!(
        "(type Inst extern (enum{}))
(decl inst (Inst) u32)
(extern extractor infallible inst inst)
(decl partial choose (u32) u32)\n",
        variants.collect::<String>()
    )
}

fn one_term(variants: &[Variant]) -> String {
    let rules = variants.iter().map(|Variant { rule, pattern, priority }| {
        format!("(rule {priority} (choose {}) {rule})\n", text(pattern))
    });
    rules.collect()
}

fn term_per_root(variants: &[Variant]) -> String {
    let mut source = String::new();
    for &op in Op::ALL {
        let rules: String = (variants.iter().filter(|variant| variant.pattern.op() == Some(op)))
            .map(|Variant { rule, pattern, priority }| {
                format!("(rule {priority} (choose_{op:?}{}) {rule})\n", inputs(pattern))
            })
            .collect();
        if !rules.is_empty() {
            let (types, names) = ("u32 ".repeat(op.inputs().len()), op.inputs().join(" "));
            source += &format!(
                "(decl partial choose_{op:?} ({types}) u32)
(rule (choose (inst (Inst.{op:?} {names}))) (choose_{op:?} {names}))\n{rules}"
            );
        }
    }
    source
}

fn text(pattern: &Pattern) -> String {
    pattern.op().map_or("_".into(), |op| format!("(inst (Inst.{op:?}{}))", inputs(pattern)))
}

fn inputs(pattern: &Pattern) -> String {
    pattern.inputs().iter().map(|input| format!(" {}", text(input))).collect()
}
