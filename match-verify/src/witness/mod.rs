//! Builds a graph that a rule's pattern matches, from the root down.
//!
//! The model makes each node, and asks for its edges by type. So a witness is well typed by
//! construction, and every decision in it is a choice of its [`recipe`].

mod fields;
mod grammar;
mod positions;
pub(crate) mod recipe;

use std::fmt;

use match_runtime::{Ir, NodeClass, Subpattern};

use crate::model::{IdOf, Model};
pub(crate) use grammar::Grammar;
use recipe::{Chooser, Fill, hash};

/// A graph that is being built for a rule, as [`Model::node`] sees it.
///
/// Ask for a node's edges in the order of its pattern, and then for its other edges in the order
/// of their fields. A `None` means that this witness cannot be built: pass it on with `?`.
pub struct Witness<'a, I: Ir, T> {
    graph: I,
    model: &'a dyn Builder<I, T>,
    grammar: &'a Grammar,
    chooser: Chooser<'a>,
    /// The rules whose operands are yet to be placed, the next one last.
    route: &'a [usize],
    /// The nodes that are being built, the innermost last.
    frames: Vec<Frame>,
    /// By scope and identity: the node or parameter, which result was asked for, and its type.
    named: Vec<(u64, usize, I::Id, usize, T)>,
    values: Vec<(I::Id, T)>,
    /// The class of each node so far, and the key of its place.
    nodes: Vec<(&'static str, u64)>,
    /// The key of each leaf's place, and its value.
    leaves: Vec<(u64, I::Id)>,
    parameters: Vec<String>,
    /// Values that are results of the graph although a node of the pattern uses them.
    shared: Vec<I::Id>,
    has_sampled: bool,
}

/// The part of a [`Model`] that building needs.
trait Builder<I: Ir, T> {
    fn parameter(&self, graph: &mut I, ty: T, name: &str) -> Option<I::Id>;
    fn node(&self, class: &str, ty: T, witness: &mut Witness<'_, I, T>) -> Option<I::Id>;
    fn results(&self, graph: &I, node: I::Id) -> Vec<I::Id>;
}

impl<M: Model> Builder<M::Ir, M::Type> for M {
    fn parameter(&self, graph: &mut M::Ir, ty: M::Type, name: &str) -> Option<IdOf<M>> {
        Model::parameter(self, graph, ty, name)
    }

    fn node(
        &self,
        class: &str,
        ty: M::Type,
        it: &mut Witness<'_, M::Ir, M::Type>,
    ) -> Option<IdOf<M>> {
        Model::node(self, class, ty, it)
    }

    fn results(&self, graph: &M::Ir, node: IdOf<M>) -> Vec<IdOf<M>> {
        Model::results(self, graph, node)
    }
}

#[derive(Clone, Copy)]
struct Place {
    key: u64,
    /// The key of the place whose choices this one imitates.
    twin: Option<u64>,
    /// The rule whose pattern this is.
    rule: usize,
    /// Tells its names from those of the rules of its operands.
    scope: u64,
    /// How many operands or grown nodes lie above.
    growth: u8,
    /// Whether the next rule of the route may be placed here.
    is_on_route: bool,
}

impl Place {
    fn root(key: u64, rule: usize) -> Self {
        Self { key, twin: None, rule, scope: key, growth: 0, is_on_route: true }
    }

    fn child(self, label: impl std::hash::Hash) -> Self {
        let child = |key: u64| hash((key, &label));
        Self { key: child(self.key), twin: self.twin.map(child), ..self }
    }
}

struct Frame {
    pattern: Subpattern,
    class: &'static NodeClass,
    place: Place,
    is_swapped: bool,
    edges: usize,
    choices: usize,
}

/// A finished witness.
pub(crate) struct Built<I: Ir> {
    pub graph: I,
    pub root: I::Id,
    pub route: usize,
    /// Whether it is one of more than can be counted through.
    pub has_sampled: bool,
}

/// Builds a witness for the first rule of one of `routes`. Also returns the choices.
pub(crate) fn build<'a, M: Model>(
    model: &'a M,
    grammar: &'a Grammar,
    routes: &'a [Vec<usize>],
    chooser: Chooser<'a>,
) -> (Option<Built<M::Ir>>, recipe::Recipe) {
    let mut witness = Witness::new(model, grammar, chooser);
    let found = witness.chooser.pick(1, routes.len()).and_then(|route| {
        let (root, outputs) = witness.roots(&routes[route], M::TYPES)?;
        model.finish(&mut witness.graph, &outputs).map(|()| (root, route))
    });
    let Witness { graph, chooser, has_sampled, .. } = witness;
    (found.map(|(root, route)| Built { graph, root, route, has_sampled }), chooser.taken)
}

/// Leaves the grammar the classes of which the model can build a node.
pub(crate) fn keep_known_classes<M: Model>(model: &M, grammar: &mut Grammar) {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut is_known = |class: &&'static NodeClass| {
        M::TYPES.iter().cycle().take(8 * M::TYPES.len()).any(|&ty| {
            let chooser = Chooser::new(&[], Fill::Random, &mut rng, &[]);
            Witness::new(model, grammar, chooser)
                .node(&Subpattern::default(), class, ty, Place::root(0, 0))
                .is_some()
        })
    };
    let [classes, writers] = [&grammar.classes, &grammar.writers]
        .map(|it| it.iter().copied().filter(&mut is_known).collect());
    (grammar.classes, grammar.writers) = (classes, writers);
}

impl<'a, I: Ir + Default, T: Copy + PartialEq> Witness<'a, I, T> {
    fn new(model: &'a dyn Builder<I, T>, grammar: &'a Grammar, chooser: Chooser<'a>) -> Self {
        let (graph, frames, named, values, nodes, leaves, parameters, shared) = Default::default();
        let (route, has_sampled) = (&[], false);
        Self {
            graph,
            model,
            grammar,
            chooser,
            route,
            frames,
            named,
            values,
            nodes,
            leaves,
            parameters,
            shared,
            has_sampled,
        }
    }
}

impl<I: Ir, T> fmt::Debug for Witness<'_, I, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").field("parameters", &self.parameters).finish_non_exhaustive()
    }
}
