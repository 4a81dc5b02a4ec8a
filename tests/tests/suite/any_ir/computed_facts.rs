//! An IR that keeps no use counts or effect order, and one whose values have aliases.

use match_runtime::{Ir, Schedule, Strategy, match_rule};
use match_tests::toy::*;

use crate::support::{Counted, Logging, backend, graph};

backend!(Folder, Counted);

#[match_rule("(Store q (Add (Load p) _))")]
fn copy(folder: &mut Folder, q: String, p: String) {
    folder.emit(format!("copy({q}, {p})"));
}

/// One block in which every second load has a second user, and one value has very many.
fn loads_and_stores(count: usize) -> Counted {
    let graph = graph(|g, [p, q]| {
        for index in 0..count {
            let loaded = g.load(p);
            let sum = g.add(loaded, q);
            g.store(q, sum);
            g.outputs.extend((index % 2 == 0).then_some(loaded));
        }
        p
    });
    graph.into()
}

#[test]
fn use_counts_are_computed_with_linearly_many_lookups() {
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        let [small, large] = [200, 2000].map(|count| {
            let graph = loads_and_stores(count);
            let (code, _) = Folder::lower_by(strategy, &graph);
            assert_eq!(code.iter().filter(|line| *line == "copy(p1, p0)").count(), count / 2);
            graph.lookups.get()
        });
        assert!(large <= 11 * small, "{small} lookups grew to {large}");
    }
}

/// An id past the end of the graph is an alias of the one at that distance from the start.
struct Aliased(Graph);

const ALIAS: usize = 100;

impl Ir for Aliased {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id.place
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.0.node(id)
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        self.0.schedule(schedule);
    }

    fn resolve(&self, id: Id) -> Id {
        Id::at(id.place % ALIAS)
    }
}

fn alias(id: Id) -> Id {
    Id::at(id.place + ALIAS)
}

backend!(Resolver, Aliased);

#[match_rule("(Sub (Load p) p)")]
fn distance(_: &mut Resolver, p: String) -> String {
    format!("distance({p})")
}

#[test]
fn patterns_repeated_names_and_use_counts_see_through_aliases() {
    let mut graph = Aliased(graph(|g, [p]| {
        let loaded = g.load(p);
        alias(g.sub(alias(loaded), alias(p)))
    }));
    assert_eq!(Resolver::outputs(&graph), "distance(p0)");
    graph.0.outputs.push(alias(Id::at(1)));
    assert_eq!(Resolver::outputs(&graph), "Sub(Load(p0), p0); Load(p0)");
}
