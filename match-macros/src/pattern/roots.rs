//! Finds what keeps several roots from being one pattern.

use super::{Mistake, Table};

/// The runtime's buffers rely on it.
const MAX_ROOTS: usize = 4;

pub fn find(table: &Table) -> Option<Mistake> {
    let roots: Vec<_> = (0..table.0.len()).filter(|&at| table.0[at].root.is_some()).collect();
    let root_of = |position: usize| roots.iter().rposition(|&root| root <= position);
    let mistake = |at: usize, message: &str| Some(Mistake::new(&table.0[at].pattern.at, message));
    if let Some(&extra) = roots.get(MAX_ROOTS) {
        return mistake(extra, &format!("a pattern has at most {MAX_ROOTS} roots"));
    }
    for &root in &roots {
        let (row, pattern) = (&table.0[root], &table.0[root].pattern);
        if !row.is_typed() || pattern.is_optional || pattern.looks || pattern.result > 0 {
            return mistake(
                root,
                "each of several roots is a node that the rule covers whole, as in `[(Div x y) (Rem x y)]`; write a rule for each other case",
            );
        }
        if let Some(other) = table.aliases(root).find(|&other| other != root) {
            let name = row.name().unwrap_or_default();
            return mistake(
                other,
                &format!(
                    "`{name}` names a root, so it can be used only once; for a node beneath another, write one root and `provides({name})`"
                ),
            );
        }
    }
    let mut joined = vec![root_of(0)?];
    let is_joined = |root: usize, joined: &[usize]| {
        let own = (0..table.0.len()).filter(|&at| root_of(at) == Some(root));
        let mut shared = own.filter(|&at| !table.0[at].is_use()).flat_map(|at| table.aliases(at));
        shared.any(|at| root_of(at).is_some_and(|other| joined.contains(&other)))
    };
    while let Some(next) =
        (0..roots.len()).find(|it| !joined.contains(it) && is_joined(*it, &joined))
    {
        joined.push(next);
    }
    let apart = (0..roots.len()).find(|root| !joined.contains(root))?;
    mistake(
        roots[apart],
        "this root shares no name with the first, so it cannot be found: use one name in both, as `x` in `[(Div x y) (Rem x y)]`",
    )
}
