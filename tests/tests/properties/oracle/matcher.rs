//! A matcher that tries every order of every node's inputs.

use match_runtime::Match;
use match_tests::toy::{Graph, Id};

use super::orders::{Context, orders};
use crate::machine::{key, permit, price};
use crate::program::{Edge, Program};
use crate::rules::spec::{Guard, Part, Pattern, Reading, Spec, Type};

/// A value under a subpattern. Each element of a `rest..` has one.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub pattern: &'static Pattern,
    pub id: Id,
    pub edge: Option<Edge>,
    pub swapped: bool,
    /// Whether `&` stands at it or above it.
    pub looks: bool,
}

impl Bound {
    pub fn is_typed(&self) -> bool {
        !self.pattern.head.is_empty()
    }

    fn covers(&self) -> bool {
        self.is_typed() && !self.looks
    }

    fn name(&self) -> Option<&'static str> {
        self.pattern.name.as_deref()
    }
}

/// One way in which a rule matches.
#[derive(Clone, Debug)]
pub struct Binding {
    pub spec: &'static Spec,
    /// In preorder.
    pub bounds: Vec<Bound>,
    /// What its guard and cost see.
    seen: Vec<u64>,
}

/// A value that a match lowers.
#[derive(Clone, Debug)]
pub struct Input {
    pub id: Id,
    pub ty: Type,
    /// The edges that lead to it: several if its name is repeated, and none in a conversion.
    pub edges: Vec<Edge>,
    pub is_passed: bool,
}

/// All that a user can tell about a match.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Summary {
    pub rule: String,
    roots: Vec<Id>,
    captures: Vec<(&'static str, Id)>,
    pub nodes: Vec<Id>,
    values: Vec<Id>,
}

fn sorted(ids: impl IntoIterator<Item = Id>) -> Vec<Id> {
    let mut ids = Vec::from_iter(ids);
    ids.sort();
    ids
}

impl Summary {
    pub fn of(found: &Match<'_, Graph>) -> Self {
        Self {
            rule: found.rule().method().to_owned(),
            roots: found.roots(),
            captures: found.captures(),
            nodes: sorted(found.nodes()),
            values: sorted(found.inputs()),
        }
    }
}

/// Every way in which `spec` matches at `root` and passes its guard, the written order first.
pub fn bindings(program: &Program, spec: &'static Spec, root: Id) -> Vec<Binding> {
    let agree = |a: &Bound, b: &Bound| {
        let are_two_results = a.is_typed() && b.is_typed() && a.id.place == b.id.place;
        a.name().is_none()
            || a.pattern.is_rest
            || a.name() != b.name()
            || a.id == b.id
            || are_two_results
    };
    let at = |pattern, id| orders(program, pattern, id, None, Context::default());
    let mut ways = at(&spec.pattern, root);
    for partner in &spec.pattern.partners {
        let anywhere: Vec<_> = program.places().flat_map(|it| at(partner, Id::at(it))).collect();
        ways = product(&ways, &anywhere);
    }
    ways.into_iter()
        .filter(|bounds| bounds.iter().all(|a| bounds.iter().all(|b| agree(a, b))))
        .map(|bounds| Binding { spec, seen: read(program, spec, &bounds), bounds })
        .filter(|binding| spec.guard == Guard::None || binding.token().is_some())
        .collect()
}

/// Each of `heads` followed by each of `tails`.
pub fn product<T: Clone>(heads: &[Vec<T>], tails: &[Vec<T>]) -> Vec<Vec<T>> {
    heads.iter().flat_map(|head| tails.iter().map(|tail| [&head[..], tail].concat())).collect()
}

fn read(program: &Program, spec: &Spec, bounds: &[Bound]) -> Vec<u64> {
    let readings = spec.readings().into_iter().map(|(name, reading)| {
        let mut named = bounds.iter().filter(|bound| bound.name() == Some(name));
        match reading {
            Reading::Length => named.count() as u64,
            Reading::Id => key(named.next().unwrap_or(&bounds[0]).id),
            Reading::Condition | Reading::Binding => {
                let bound = named.next().unwrap();
                program.node(bound.id.place).data_when(bound.swapped) as u64
            }
        }
    });
    readings.collect()
}

impl Binding {
    pub fn root(&self) -> Id {
        self.bounds[0].id
    }

    pub fn roots(&self) -> impl Iterator<Item = Id> {
        self.bounds.iter().filter(|bound| bound.edge.is_none()).map(|bound| bound.id)
    }

    /// The values that the method returns, if there are `count`.
    pub fn returned(&self, program: &Program, count: usize) -> Vec<Id> {
        let is_alone = self.spec.pattern.partners.is_empty();
        let results = |id: Id| if is_alone { count } else { program.node(id.place).kind.results() };
        let of_root = |id| (0..results(id)).map(move |result| Id { result, ..id });
        let provided = self.spec.provides.iter().map(|(name, result)| {
            let (_, bound) = self.captures().find(|(other, _)| other == name).unwrap();
            Id { result: *result, ..bound.id }
        });
        self.roots().flat_map(of_root).take(count - provided.len()).chain(provided).collect()
    }

    pub fn token(&self) -> Option<u64> {
        permit(self.spec.number, &self.seen)
    }

    pub fn cost(&self) -> u64 {
        self.spec.cost.unwrap_or_else(|| price(self.spec.number, &self.seen)).into()
    }

    /// `bound` and the others of its name.
    pub fn namesakes(&self, bound: &Bound) -> impl Iterator<Item = &Bound> {
        let is_named = bound.name().is_some() && !bound.pattern.is_rest;
        self.bounds.iter().filter(move |other| match is_named {
            true => other.name() == bound.name(),
            false => std::ptr::eq(*other, bound),
        })
    }

    pub fn looked_at(&self) -> impl Iterator<Item = &Bound> {
        self.bounds.iter().filter(|bound| bound.is_typed() && bound.looks)
    }

    /// Whether a match that is emitted at `root` may look at what it does.
    pub fn may_look(&self, program: &Program, root: usize) -> bool {
        self.looked_at().all(|&Bound { id, .. }| {
            let mut values = program.node(id.place).inputs().chain([id]);
            program.regions[id.place] == program.regions[root]
                && !values.any(|it| program.is_overwritten(it))
        })
    }

    /// The typed subpatterns that it covers. A name counts once.
    pub fn covered(&self) -> impl Iterator<Item = &Bound> {
        let covers = |bound: &&Bound| bound.covers();
        self.bounds.iter().filter(move |&bound| {
            self.namesakes(bound).find(covers).is_some_and(|first| std::ptr::eq(first, bound))
        })
    }

    /// The first bound of each name, and all of a list's.
    fn captures(&self) -> impl Iterator<Item = (&'static str, &Bound)> {
        let is_first = |bound: &&Bound| std::ptr::eq(self.namesakes(bound).next().unwrap(), *bound);
        self.bounds.iter().filter(is_first).filter_map(|bound| Some((bound.name()?, bound)))
    }

    /// What the method takes, in pattern order, then the edges that the pattern does not match.
    pub fn inputs(&self, program: &Program) -> Vec<Input> {
        let mut inputs = Vec::new();
        let takes = self.spec.takes.iter().flat_map(|take| {
            self.captures()
                .filter(|(name, _)| *name == take.name)
                .map(move |(_, bound)| (take, bound))
        });
        for (take, bound) in takes {
            let place = bound.id.place;
            let (id, edges) = match take.part {
                Part::InputX => (program.node(place).slots[0][0], vec![(place, 0, 0)]),
                _ => (bound.id, self.namesakes(bound).filter_map(|other| other.edge).collect()),
            };
            inputs.push(Input { id, ty: take.ty, edges, is_passed: true });
        }
        for bound in self.covered() {
            let (place, node) = (bound.id.place, program.node(bound.id.place));
            let takes_x =
                self.spec.takes.iter().any(|take| {
                    take.part == Part::InputX && Some(take.name.as_str()) == bound.name()
                });
            let is_open =
                self.namesakes(bound).any(|it| it.covers() && it.pattern.arguments.is_some());
            let matched = if is_open { node.kind.inputs().len() } else { usize::from(takes_x) };
            for (slot, ids) in node.slots.iter().enumerate().skip(matched) {
                inputs.extend(ids.iter().enumerate().map(|(index, &id)| Input {
                    id,
                    ty: Type::Value,
                    edges: vec![(place, slot, index)],
                    is_passed: false,
                }));
            }
        }
        inputs
    }

    pub fn suits(&self, program: &Program, consumer: usize) -> bool {
        self.spec.consumer.is_none_or(|kind| program.node(consumer).kind == kind)
    }

    /// Whether it gives a value a further use: one that it covers, or one beneath `&`.
    pub fn adds_a_use(&self, program: &Program) -> bool {
        self.inputs(program).iter().any(|input| {
            let is_beneath = |it: &Bound| input.edges.iter().any(|edge| edge.0 == it.id.place);
            self.covered().any(|bound| bound.id.place == input.id.place)
                || self.looked_at().any(is_beneath)
        })
    }

    pub fn summary(&self, program: &Program) -> Summary {
        let values = self.inputs(program).into_iter().filter(|input| input.ty == Type::Value);
        Summary {
            rule: format!("rule_{}", self.spec.number),
            roots: self.roots().collect(),
            captures: self.captures().map(|(name, bound)| (name, bound.id)).collect(),
            nodes: sorted(self.covered().map(|bound| Id::at(bound.id.place))),
            values: sorted(values.map(|input| input.id)),
        }
    }
}
