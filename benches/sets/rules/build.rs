//! Writes a generated set as `#[match_rule]` methods, in order of preference.

use std::path::PathBuf;

use shapes::{Op, Pattern};

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    // The script `build-times` sets this.
    println!("cargo::rerun-if-env-changed=MATCH_BENCH_RULES");
    let size = std::env::var("MATCH_BENCH_RULES").map(|size| size.parse().expect("a number"));
    let rules = shapes::rule_set(size.unwrap_or_else(|_| shapes::size_of_package()));
    let methods: String = rules.iter().enumerate().map(method).collect();
    let source = format!("#[match_rules]\nimpl Generated {{\n{methods}}}\n");
    std::fs::write(out.join("rules.rs"), source).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=../rules/build.rs");
}

fn method((number, pattern): (usize, &Pattern)) -> String {
    let mut captures = Vec::new();
    let text = text(pattern, &mut captures);
    let parameters: String = captures.iter().map(|name| format!(", {name}: Reg")).collect();
    let emit = format!("self.emit({number}, &[{}])", captures.join(", "));
    let body = match pattern.op().is_some_and(Op::has_result) {
        true => format!("-> Reg {{ {emit} }}"),
        false => format!("{{ {emit}; }}"),
    };
    format!("    #[match_rule({text:?})]\n    fn rule_{number}(&mut self{parameters}) {body}\n")
}

fn text(pattern: &Pattern, captures: &mut Vec<String>) -> String {
    let Some(op) = pattern.op() else {
        let name = format!("v{}", captures.len());
        captures.push(name.clone());
        return name;
    };
    let inputs: Vec<_> = pattern.inputs().iter().map(|input| text(input, captures)).collect();
    match op {
        _ if inputs.is_empty() => format!("{op:?}"),
        Op::Branch => format!("(Branch {} [then_args..] [else_args..])", inputs[0]),
        _ => format!("({op:?} {})", inputs.join(" ")),
    }
}
