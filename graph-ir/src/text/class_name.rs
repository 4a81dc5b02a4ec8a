//! How a text names a class: by its pattern name where that is clear, and else by its Rust path.
//!
//! A ready node always keeps its short name, so linking more classes never changes what a text
//! means.

use match_runtime::reflect::Schema;

fn is_ready(schema: &Schema) -> bool {
    schema.path().starts_with(concat!(env!("CARGO_CRATE_NAME"), "::nodes::"))
}

/// The classes that `name` may stand for. It is usable if there is exactly one.
pub fn candidates(name: &str) -> Vec<&'static Schema> {
    if name.contains("::") {
        return Schema::all().iter().copied().filter(|schema| schema.path() == name).collect();
    }
    let named = Schema::named(name);
    named.iter().find(|schema| is_ready(schema)).map_or_else(|| named.to_vec(), |ready| vec![ready])
}

/// The shortest name that stands for this class alone.
pub fn spelling(schema: &'static Schema) -> Option<&'static str> {
    [schema.class().name(), schema.path()]
        .into_iter()
        .find(|name| matches!(candidates(name)[..], [only] if only.class() == schema.class()))
}
