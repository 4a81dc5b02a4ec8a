//! How a text names a class: by its pattern name where that is clear, and else by its Rust path.
//!
//! The short names of the ready nodes are fixed by the format's version, so neither linking more
//! classes nor adding a ready node changes what a text means.

use match_runtime::reflect::Schema;

/// The names that mean a ready node in `v1`. Never add one: stored texts may use it for a class of
/// their own. A later ready node goes by its path.
#[rustfmt::skip]
const V1_NAMES: &[&str] = &[
    "Add", "And", "Bitcast", "Branch", "Call", "CallIndirect", "Clz", "Cmp", "Const", "Ctz",
    "Demote", "DivS", "DivU", "Extend", "FAbs", "FAdd", "FCeil", "FCmp", "FConst", "FCopysign",
    "FDiv", "FFloor", "FMax", "FMin", "FMul", "FNearest", "FNeg", "FSqrt", "FSub", "FTrunc",
    "FloatToInt", "FloatToIntSat", "If", "IntToFloat", "Invoke", "Jump", "Load", "Mul", "Or",
    "Popcnt", "Promote", "RemS", "RemU", "Return", "Rotl", "Rotr", "Select", "Shl", "ShrS", "ShrU",
    "Store", "Sub", "Switch", "Trap", "While", "Wrap", "Xor",
];

fn is_ready(schema: &Schema) -> bool {
    schema.path().starts_with(concat!(env!("CARGO_CRATE_NAME"), "::nodes::"))
}

/// The classes that `name` may stand for. It is usable if there is exactly one.
pub fn candidates(name: &str) -> Vec<&'static Schema> {
    if name.contains("::") {
        return Schema::all().iter().copied().filter(|schema| schema.path() == name).collect();
    }
    let means_ready = V1_NAMES.contains(&name);
    Schema::named(name).iter().copied().filter(|schema| is_ready(schema) == means_ready).collect()
}

/// The shortest name that stands for this class alone.
pub fn spelling(schema: &'static Schema) -> Option<&'static str> {
    [schema.class().name(), schema.path()]
        .into_iter()
        .find(|name| matches!(candidates(name)[..], [only] if only.class() == schema.class()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a ready node is added, leave it out here: the list must stay as it is.
    #[test]
    fn the_names_of_v1_are_those_of_the_ready_nodes() {
        let ready = Schema::all().iter().filter(|schema| is_ready(schema));
        assert_eq!(Vec::from_iter(ready.map(|schema| schema.class().name())), V1_NAMES);
    }
}
