//! Gives each position of a pattern a node, an operand or a parameter.

use match_runtime::{Effect, Ir, NodeClass, Subpattern};

use super::recipe::Fill;
use super::{Frame, Place, Witness};

/// How many operands or grown nodes may lie beneath each other.
const MAX_GROWTH: u8 = 3;

impl<'a, I: Ir, T: Copy + PartialEq> Witness<'a, I, T> {
    /// Builds the last rule of `route`, and returns its last root and the graph's outputs.
    pub(super) fn roots(&mut self, route: &'a [usize], types: &[T]) -> Option<(I::Id, Vec<I::Id>)> {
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

    fn form(&mut self, rule: usize, place: Place) -> Option<&'a [Subpattern]> {
        let forms = &self.grammar.forms[rule];
        Some(&forms[self.chooser.pick(place.child("form").key, forms.len())?])
    }

    /// The result that `pattern` stands for.
    pub(super) fn value(&mut self, pattern: &Subpattern, ty: T, place: Place) -> Option<I::Id> {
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

    pub(super) fn node(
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
