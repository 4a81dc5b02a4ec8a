//! Writes the generated rules of a set as `#[match_rule]` methods, in order of preference.

use std::path::PathBuf;

use shapes::{LEAST_PRIORITY, Leaf, Op, Pattern};

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    // The script `build-times` sets this.
    println!("cargo::rerun-if-env-changed=MATCH_BENCH_RULES");
    let size = std::env::var("MATCH_BENCH_RULES").map(|size| size.parse().expect("a number"));
    let rules = shapes::generated_rules(size.unwrap_or_else(|_| shapes::size_of_package()));
    let methods = rules.iter().zip(priorities(&rules)).enumerate();
    let methods: String = methods.map(|(n, (rule, priority))| method(n, rule, priority)).collect();
    let source = format!("#[match_rules]\nimpl Machine {{\n{methods}}}\n");
    std::fs::write(out.join("rules.rs"), source).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=../rules/build.rs");
}

/// Size and source order rank most rules. The size of one with an operand varies from node to node,
/// which ISLE cannot follow, so a priority sets it apart from the rules that it overlaps.
fn priorities(rules: &[Pattern]) -> Vec<usize> {
    let mut ranked: Vec<(Vec<Pattern>, bool, usize)> = Vec::new();
    for rule in rules.iter().rev() {
        let has_operand = rule.leaves().into_iter().any(Leaf::is_operand);
        let beaten = ranked.iter().filter(|(others, ..)| others.iter().any(|b| rule.overlaps(b)));
        let least =
            beaten.map(|&(_, other, priority)| priority + usize::from(has_operand || other));
        ranked.push((rule.variants(), has_operand, least.max().unwrap_or(LEAST_PRIORITY)));
    }
    ranked.into_iter().rev().map(|(.., priority)| priority).collect()
}

fn method(number: usize, pattern: &Pattern, priority: usize) -> String {
    let (mut parameters, mut guards, mut words, mut body) = (vec![], vec![], vec![], String::new());
    for (n, leaf) in pattern.leaves().into_iter().enumerate() {
        match leaf {
            Leaf::Reg => {
                parameters.push(format!("v{n}: Reg"));
                words.push(format!("v{n}.0"));
            }
            Leaf::Address => {
                parameters.push(format!("v{n}: Address"));
                body += &format!("self.prefix(Source::Memory(v{n}, 0)); ");
            }
            Leaf::Source => {
                parameters.push(format!("v{n}: Source"));
                body += &format!("self.prefix(v{n}); ");
            }
            Leaf::Const => {
                parameters.push(format!("k{n}: &ConstNode"));
                words.push(format!("k{n}.value as u32"));
            }
            Leaf::Guarded(guard) => {
                guards.push(format!("let Some(v{n}) = {guard}(k{n}.value)"));
                parameters.push(format!("v{n}: i32"));
                words.push(format!("v{n} as u32"));
            }
            Leaf::Exactly(_) => {}
        }
    }
    if pattern.op() == Some(Op::Branch) {
        parameters.push("args: &[Reg]".into());
        body = format!("self.pass(args); {body}");
    }
    words.resize(5, "0".into());
    body += &format!("self.fused({number}, root_id, [{}])", words.join(", "));
    let body = match pattern.op().is_some_and(Op::has_result) {
        true => format!("-> Reg {{ {body} }}"),
        false => format!("{{ {body}; }}"),
    };
    let when = if guards.is_empty() { "" } else { ", when = " };
    format!(
        "    #[match_rule({:?}, priority = {priority}{when}{})]
    fn rule_{number}(&mut self, root_id: Id, {}) {body}\n",
        text(pattern),
        guards.join(" && "),
        parameters.join(", "),
    )
}

fn text(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Leaf(Leaf::Exactly(value), _) => format!("Const{{value: {value}}}"),
        Pattern::Leaf(Leaf::Const | Leaf::Guarded(_), n) => format!("Const=k{n}"),
        Pattern::Leaf(_, n) => format!("v{n}"),
        Pattern::Node(op, inputs) => {
            let inputs: Vec<_> = inputs.iter().map(text).collect();
            let list = if *op == Op::Branch { " args.." } else { "" };
            format!("({op:?} {}{list})", inputs.join(" "))
        }
    }
}
