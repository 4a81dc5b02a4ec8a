//! Builds a graph that a rule's pattern matches, from the root down.
//!
//! The model makes each node, and asks for its edges by type. So a witness is well typed by
//! construction, and every decision in it is a choice of its [`recipe`].

mod grammar;
pub(crate) mod recipe;

use std::fmt;
use std::ops::RangeInclusive;

use match_runtime::{Effect, FieldKind, Ir, NodeClass, Subpattern};

use crate::model::{IdOf, Model};
pub(crate) use grammar::Grammar;
use recipe::{Chooser, Fill, Kind, hash};

/// A field with at most so many values is counted through, and not sampled.
const FEW_VALUES: u128 = 16;

/// How many operands or grown nodes may lie beneath each other.
const MAX_GROWTH: u8 = 3;

/// The most edges that a list gets beyond those of its pattern, as a rule.
const MAX_REST: usize = 3;

/// So many edges in a list outnumber the registers of a calling convention.
const LONG_REST: usize = 14;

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

impl<I: Ir, T: Copy + PartialEq> Witness<'_, I, T> {
    /// The graph so far. The nodes of the edges that were asked for are in it.
    pub fn graph(&mut self) -> &mut I {
        &mut self.graph
    }

    /// Which of the node's results must have the type that was asked for.
    pub fn result(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.pattern.result())
    }

    /// The value for the node's next edge field, which holds one id.
    pub fn input(&mut self, ty: T) -> Option<I::Id> {
        let (patterns, place, _) = self.next_field()?;
        self.value(patterns.first()?, ty, place)
    }

    /// The values for its next edge field, which is a list or an `Option`. Each has one of `types`.
    pub fn inputs(&mut self, types: &[T]) -> Option<Vec<I::Id>> {
        let (mut patterns, place, kind) = self.next_field()?;
        if let Some(rest) = patterns.last().filter(|it| it.identity().is_none()).cloned() {
            patterns.pop();
            self.has_sampled = true;
            let more = match (kind, self.chooser.pick(place.child("rest").key, MAX_REST + 2)?) {
                (FieldKind::OptionalInput, more) => more.min(usize::from(patterns.is_empty())),
                (_, more @ ..=MAX_REST) => more,
                _ => LONG_REST,
            };
            patterns.extend(std::iter::repeat_n(rest, more));
        }
        let element = |(nth, pattern)| {
            let place = place.child(nth);
            let ty = types[self.chooser.pick(place.child("type").key, types.len())?];
            self.value(pattern, ty, place)
        };
        patterns.iter().enumerate().map(element).collect()
    }

    /// One of `options`, for a field with few values. A proof covers them all.
    pub fn pick<V: Clone>(&mut self, options: &[V]) -> Option<V> {
        let key = self.next_key()?;
        Some(options[self.chooser.pick(key, options.len())?].clone())
    }

    /// A value for the integer field with this name. It is sampled, unless `range` or the field's
    /// pattern leaves few.
    pub fn integer<N>(&mut self, field: &str, range: RangeInclusive<N>) -> Option<N>
    where
        N: Copy + Into<i128> + TryFrom<i128>,
    {
        let (key, frame) = (self.next_key()?, self.frames.last()?);
        let (low, high) = ((*range.start()).into(), (*range.end()).into());
        // A field pattern sees the mirrored value.
        let is_mirrored = frame.is_swapped && frame.class.is_mirrored();
        let allowed = frame.pattern.integers(frame.class, field).filter(|_| !is_mirrored);
        let mut ranges = allowed.unwrap_or_else(|| vec![low..=high]);
        ranges.iter_mut().for_each(|it| *it = low.max(*it.start())..=high.min(*it.end()));
        ranges.retain(|range| !range.is_empty());
        let (low, high) =
            ranges[self.chooser.pick(hash((key, "range")), ranges.len())?].clone().into_inner();
        let value = match high.abs_diff(low) {
            span @ ..FEW_VALUES => low + self.chooser.pick(key, span as usize + 1)? as i128,
            _ => self.sample(key, Kind::Integer(low, high)),
        };
        N::try_from(value).ok()
    }

    /// A sampled single.
    pub fn f32(&mut self) -> Option<f32> {
        let key = self.next_key()?;
        Some(f32::from_bits(self.sample(key, Kind::Float(32)) as u32))
    }

    /// A sampled double.
    pub fn f64(&mut self) -> Option<f64> {
        let key = self.next_key()?;
        Some(f64::from_bits(self.sample(key, Kind::Float(64)) as u64))
    }

    fn sample(&mut self, key: u64, kind: Kind) -> i128 {
        self.has_sampled = true;
        self.chooser.constant(key, kind)
    }

    fn next_key(&mut self) -> Option<u64> {
        let frame = self.frames.last_mut()?;
        frame.choices += 1;
        let Place { key, twin, .. } = frame.place.child(("choice", frame.choices));
        twin.into_iter().for_each(|twin| self.chooser.imitate(key, twin));
        Some(key)
    }

    fn next_field(&mut self) -> Option<(Vec<Subpattern>, Place, FieldKind)> {
        let frame = self.frames.last_mut()?;
        let slot = frame.edges ^ usize::from(frame.is_swapped && frame.edges < 2);
        frame.edges += 1;
        let field = frame.class.edges().get(slot)?;
        Some((frame.pattern.edges(field), frame.place.child(("edge", slot)), field.kind()))
    }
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

    /// Builds the last rule of `route`, and returns its last root and the graph's outputs.
    fn roots(&mut self, route: &'a [usize], types: &[T]) -> Option<(I::Id, Vec<I::Id>)> {
        let (&rule, rest) = route.split_last()?;
        self.route = rest;
        self.chooser.is_own = rest.is_empty();
        let place = Place::root(2, rule);
        let mut left = Vec::from_iter(self.form(rule, place)?.iter().enumerate());
        let (mut last, mut outputs) = (None, Vec::new());
        while !left.is_empty() {
            // All but the last root come in any order.
            let key = place.child(("order", left.len())).key;
            let (nth, root) = left.remove(self.chooser.pick(key, (left.len() - 1).max(1))?);
            let place = place.child(nth);
            let ty = types[self.chooser.pick(place.child("type").key, types.len())?];
            let id = self.position(root, ty, place)?;
            if !left.is_empty() {
                self.disturb(root, ty, place)?;
            }
            let results = self.model.results(&self.graph, id);
            // A rule that gives fewer results than its root has applies while the others are unused.
            let count = results.len() + 1;
            let draw =
                |rng: &mut fastrand::Rng| if rng.u8(..8) == 0 { rng.usize(..count) } else { 0 };
            let unused = self.chooser.growth(place.child("unused").key, count, draw);
            outputs.extend(&results[..results.len() - unused]);
            last = Some(id);
        }
        outputs.append(&mut self.shared);
        self.route.is_empty().then_some((last?, outputs))
    }
}

impl<'a, I: Ir, T: Copy + PartialEq> Witness<'a, I, T> {
    fn form(&mut self, rule: usize, place: Place) -> Option<&'a [Subpattern]> {
        let forms = &self.grammar.forms[rule];
        Some(&forms[self.chooser.pick(place.child("form").key, forms.len())?])
    }

    /// The result that `pattern` stands for.
    fn value(&mut self, pattern: &Subpattern, ty: T, place: Place) -> Option<I::Id> {
        let id = self.position(pattern, ty, place)?;
        if pattern.classes().is_empty() {
            return Some(id);
        }
        let value = *self.model.results(&self.graph, id).get(pattern.result())?;
        self.values.push((value, ty));
        self.disturb(pattern, ty, place)?;
        let is_shared = |rng: &mut fastrand::Rng| usize::from(rng.u8(..12) == 0);
        if self.chooser.growth(place.child("shared").key, 2, is_shared) == 1 {
            self.shared.push(value);
        }
        Some(value)
    }

    /// May add a write after an effect. A rule that only looks at a read, or is emitted there,
    /// still fires.
    fn disturb(&mut self, after: &Subpattern, ty: T, place: Place) -> Option<()> {
        if after.classes().iter().all(|class| class.effect() == Effect::Pure) {
            return Some(());
        }
        let (writers, place) = (&self.grammar.writers, place.child("write"));
        let Some(writer) = self.chooser.seldom(place.key, writers.len()) else { return Some(()) };
        // One write at any address stands for them all.
        let has_sampled = self.has_sampled;
        let place = Place { growth: MAX_GROWTH, is_on_route: false, ..place };
        let written = self.node(&Subpattern::default(), writers[writer], ty, place);
        self.has_sampled = has_sampled;
        written.map(drop)
    }

    /// The node that `pattern` matches, or for a leaf its value.
    fn position(&mut self, pattern: &Subpattern, ty: T, place: Place) -> Option<I::Id> {
        let name = pattern.identity();
        let known = self.named.iter().find(|it| it.0 == place.scope && Some(it.1) == name);
        if let Some(&(_, _, id, result, known)) = known {
            return (known == ty || result != pattern.result()).then_some(id);
        }
        let id = match pattern.classes() {
            [] if pattern.is_any_node() => {
                let classes = self.grammar.classes.iter();
                let pure = Vec::from_iter(classes.filter(|class| class.effect() == Effect::Pure));
                let class = pure[self.chooser.pick(place.child("class").key, pure.len())?];
                self.node(pattern, class, ty, place)?
            }
            [] => {
                let value = self.leaf(pattern, ty, place)?;
                self.leaves.push((place.key, value));
                value
            }
            classes => {
                let class = classes[self.chooser.pick(place.child("class").key, classes.len())?];
                self.node(pattern, class, ty, place)?
            }
        };
        for &result in pattern.provided() {
            self.shared.push(*self.model.results(&self.graph, id).get(result)?);
        }
        self.named.extend(name.map(|name| (place.scope, name, id, pattern.result(), ty)));
        Some(id)
    }

    fn node(
        &mut self,
        pattern: &Subpattern,
        class: &'static NodeClass,
        ty: T,
        place: Place,
    ) -> Option<I::Id> {
        let may_swap =
            (class.is_commutative() || class.is_mirrored()) && !pattern.classes().is_empty();
        let is_swapped = may_swap && self.chooser.pick(place.child("swap").key, 2)? == 1;
        let twin = self.nodes.iter().rfind(|it| it.0 == class.name()).map(|it| it.1);
        self.nodes.push((class.name(), place.key));
        self.frames.push(Frame {
            pattern: pattern.clone(),
            class,
            place: Place { twin: twin.filter(|_| self.chooser.fill == Fill::Twinning), ..place },
            is_swapped,
            edges: 0,
            choices: 0,
        });
        let id = self.model.node(class.name(), ty, self);
        self.frames.pop();
        id
    }

    /// A parameter, or else a value that is there already, an operand or any node.
    fn leaf(&mut self, pattern: &Subpattern, ty: T, place: Place) -> Option<I::Id> {
        let grammar = self.grammar;
        if let Some((&next, rest)) = self.route.split_last().filter(|_| place.is_on_route) {
            let wanted = grammar.rules[next].operand_type();
            let has_rivals =
                grammar.takes[place.rule].iter().filter(|&&it| Some(it) == wanted).count() > 1;
            if pattern.operand_type() == wanted
                && (!has_rivals || self.chooser.pick(place.child("route").key, 2)? == 0)
            {
                self.route = rest;
                // The rule under test has the same keys beneath every consumer.
                let key = if rest.is_empty() { 4 } else { place.child(next).key };
                return self.operand(next, ty, Place { key, ..place }, rest.is_empty());
            }
        }
        let builders = pattern.operand_type().map(|it| grammar.builders(it)).unwrap_or_default();
        let (first_class, count) = (2 + builders.len(), 2 + builders.len() + grammar.classes.len());
        let draw = |rng: &mut fastrand::Rng| match rng.u8(..20) {
            _ if place.growth >= MAX_GROWTH => 0,
            0..13 if !builders.is_empty() => rng.usize(2..first_class),
            roll @ 0..10 => {
                // Guards that look past the pattern mostly look for one node, and its constants.
                let wants_constant = roll < 2 || (place.growth > 0 && pattern.name().is_none());
                let is_wanted =
                    |&nth: &usize| !wants_constant || grammar.classes[nth].is_shareable();
                let wanted = Vec::from_iter((0..grammar.classes.len()).filter(is_wanted));
                let any = rng.choice(0..grammar.classes.len());
                rng.choice(wanted).or(any).map_or(0, |nth| first_class + nth)
            }
            19 => 1,
            _ => 0,
        };
        let key = place.child("growth").key;
        let fitting = Vec::from_iter(self.values.iter().filter(|it| it.1 == ty).map(|it| it.0));
        let twin = self.leaves.iter().find(|it| Some(it.0) == place.twin);
        if let Some(nth) = twin.and_then(|twin| fitting.iter().position(|&it| it == twin.1)) {
            self.chooser.suggested.extend([(key, 1), (place.child(1_usize).key, nth as i128)]);
        }
        let growth = self.chooser.growth(key, count, draw);
        let beneath = Place { growth: place.growth + 1, is_on_route: false, ..place.child(growth) };
        match growth {
            0 => self.parameter(pattern, ty),
            1 => Some(fitting[self.chooser.pick(beneath.key, fitting.len())?]),
            _ if growth < first_class => self.operand(builders[growth - 2], ty, beneath, false),
            _ => {
                let class = grammar.classes[growth - first_class];
                self.node(&Subpattern::default(), class, ty, beneath)
            }
        }
    }

    fn operand(&mut self, rule: usize, ty: T, place: Place, is_own: bool) -> Option<I::Id> {
        let outer = std::mem::replace(&mut self.chooser.is_own, is_own);
        let root = self.form(rule, place)?.first()?;
        let value = self.value(root, ty, Place { scope: place.key, rule, ..place });
        self.chooser.is_own = outer;
        value
    }

    fn parameter(&mut self, pattern: &Subpattern, ty: T) -> Option<I::Id> {
        let stem = pattern.name().unwrap_or("v");
        let numbered = (1..).map(|number| format!("{stem}{number}"));
        let name = [stem.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|it| !self.parameters.contains(it))?;
        let id = self.model.parameter(&mut self.graph, ty, &name)?;
        self.parameters.push(name);
        self.values.push((id, ty));
        Some(id)
    }
}

impl<I: Ir, T> fmt::Debug for Witness<'_, I, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").field("parameters", &self.parameters).finish_non_exhaustive()
    }
}
