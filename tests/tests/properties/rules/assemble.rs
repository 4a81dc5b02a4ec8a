//! Builds at run time what `#[match_rule]` would generate, so that rules cost no compile time.

use std::collections::BTreeMap;
use std::sync::RwLock;

use match_runtime::__private::Form as TableForm;
use match_runtime::__private::{
    Accepted, Argument, Call, Declaration, Declared, Entry, Fault, FieldTest, Frame, Kinds,
    Missing, NamedPattern, Output, Param, Parameter, Position, Return, RuleBody, Signature, Site,
    Verdict, inside,
};
use match_runtime::{Ir, NodeType};
use match_tests::toy::*;

use super::spec::{Form, Guard, Kind, Part, Pattern, Reading, Slot, Spec, Type};
use crate::machine::{Far, Machine, Near, Value, arguments, key, permit, price};
use crate::program::Node;

type Outcome = Result<(), Fault<std::convert::Infallible>>;

pub fn entry(spec: &'static Spec) -> Entry<<Machine as Declared>::Body> {
    let mut positions = Vec::new();
    for (index, root) in (0..).zip(spec.pattern.roots()) {
        let place = (!spec.pattern.partners.is_empty()).then_some(index);
        add_positions(root, Position { root: place, ..Position::ANY }, &mut positions);
    }
    mark_placing(spec, &mut positions);
    let declaration = Declaration {
        method: format!("rule_{}", spec.number).leak(),
        pattern: spec.pattern.to_string().leak(),
        positions: positions.leak(),
        guard: (spec.guard != Guard::None).then_some("permit(..)"),
        priority: spec.priority,
        cost: spec.cost,
        duplicate: spec.duplicate,
        phase: 0,
        exclusive: false,
        free: false,
        overrides: None,
        allow: &[],
        set: None,
        module: module_path!(),
        origin: None,
        ordinal: 0,
        file: file!(),
        line: spec.number as u32,
        column: 0,
    };
    let body = Body { spec, patterns: spec.pattern.preorder(), readings: spec.readings() };
    let body: &Body = Box::leak(Box::new(body));
    BODIES.write().unwrap().insert(declaration.method.as_ptr().addr(), body);
    Entry { declaration: Box::leak(Box::new(declaration)), body, inheritance: 0 }
}

fn mark_placing(spec: &Spec, positions: &mut [Position]) {
    let mut looks = Vec::new();
    for position in positions {
        let is_inner = !looks.is_empty() && position.root.is_none();
        looks.push(position.looks || (is_inner && looks[usize::from(position.parent)]));
        let is_named = |name: &String| {
            *name == position.name && !position.kinds.is_empty() && looks.last() == Some(&false)
        };
        let provided = spec.provides.iter().filter(|(name, _)| is_named(name));
        let provides = provided.map(|&(_, result)| (0, result as u8)).collect::<Vec<_>>().leak();
        (position.is_place, position.provides) = (spec.at.iter().any(is_named), provides);
    }
}

fn add_positions(pattern: &'static Pattern, place: Position, positions: &mut Vec<Position>) {
    let mut arguments: Vec<(Argument, &[Pattern])> = Vec::new();
    for (&slot, patterns) in pattern.slots().iter().zip(pattern.arguments.iter().flatten()) {
        if slot == Slot::One || pattern.is_spread {
            let form = |one: &Pattern| if one.is_rest { Argument::Rest } else { Argument::One };
            arguments.extend(patterns.chunks(1).map(|one| (form(&one[0]), one)));
        } else {
            let rest = patterns.last().is_some_and(|last| last.is_rest);
            let fixed = patterns.len() as u8 - u8::from(rest);
            arguments.push((Argument::List { fixed, rest }, patterns));
        }
    }
    let (parent, name) = (positions.len() as u8, pattern.name.as_deref().unwrap_or(""));
    let name =
        if matches!(pattern.form, Form::Input(_)) { pattern.to_string().leak() } else { name };
    let form = match &pattern.form {
        Form::Plain | Form::Input(_) => TableForm::Plain,
        Form::Either => TableForm::Either,
        Form::Named(definition) => {
            let mut positions = Vec::new();
            add_positions(&definition.pattern, Position::ANY, &mut positions);
            let inputs = (0..).zip(&positions).filter(|(_, it)| !it.name.is_empty());
            TableForm::Named(Box::leak(Box::new(NamedPattern {
                name: "part",
                inputs: inputs.map(|(at, _)| at).collect::<Vec<_>>().leak(),
                positions: positions.leak(),
                guard: definition.is_guarded.then_some("permit(..)"),
            })))
        }
    };
    let first = positions.iter().position(|other| !name.is_empty() && other.name == name);
    let forms: Vec<_> = arguments.iter().map(|(form, _)| *form).collect();
    let is_twins = matches!(arguments[..], [(_, [x]), (_, [y])] if x.to_string() == y.to_string());
    let is_tested = pattern.head.iter().any(|alternative| alternative.data.is_some());
    positions.push(Position {
        name,
        form,
        optional: pattern.is_optional,
        looks: pattern.looks,
        same_as: first.map(|first| first as u8),
        rest: pattern.is_rest,
        kinds: pattern.kinds().map(kinds).collect::<Vec<_>>().leak(),
        fields: if is_tested {
            &[FieldTest {
                alternative: 0,
                field: "data",
                pattern: "..",
                accepted: &[Accepted::Word("..")],
            }]
        } else {
            &[]
        },
        result: pattern.result as u8,
        asymmetric: forms.len() == 2 && !is_twins,
        arguments: pattern.arguments.is_some().then(|| &*forms.leak()),
        ..place
    });
    for (argument, (form, children)) in (0..).zip(arguments) {
        for (element, child) in (0..).zip(children) {
            let element = matches!(form, Argument::List { .. }).then_some(element);
            add_positions(
                child,
                Position { parent, argument, element, ..Position::ANY },
                positions,
            );
        }
    }
}

fn kinds(kind: Kind) -> Kinds {
    match kind {
        Kind::Const => ConstNode::KINDS,
        Kind::Add => AddNode::KINDS,
        Kind::Mul => MulNode::KINDS,
        Kind::Sub => SubNode::KINDS,
        Kind::Neg => NegNode::KINDS,
        Kind::Cmp => CmpNode::KINDS,
        Kind::Select => SelectNode::KINDS,
        Kind::DivRem => DivRemNode::KINDS,
        Kind::Load => LoadNode::KINDS,
        Kind::Store => StoreNode::KINDS,
        Kind::Call => CallNode::KINDS,
        Kind::Zip => ZipNode::KINDS,
        Kind::Clamp => ClampNode::KINDS,
        Kind::Check => CheckNode::KINDS,
        Kind::Bump => BumpNode::KINDS,
        Kind::View => ViewNode::KINDS,
        Kind::Length => LengthNode::KINDS,
        Kind::Repeat => RepeatNode::KINDS,
    }
}

struct Body {
    spec: &'static Spec,
    patterns: Vec<&'static Pattern>,
    readings: Vec<(&'static str, Reading)>,
}

/// Every body, by the address of its declaration's method name.
static BODIES: RwLock<BTreeMap<usize, &Body>> = RwLock::new(BTreeMap::new());

impl Body {
    fn of(site: &Site<'_, '_, Graph>) -> &'static Self {
        BODIES.read().unwrap()[&site.rule.method().as_ptr().addr()]
    }

    fn permit(&self, site: &Site<'_, '_, Graph>) -> Result<Option<u64>, Missing> {
        let token = permit(self.spec.number, &self.read(site)?);
        Ok(token.filter(|_| named_pass(&self.spec.pattern, site, site.frame())))
    }

    fn position(&self, name: &str) -> usize {
        self.patterns.iter().position(|pattern| pattern.name.as_deref() == Some(name)).unwrap_or(0)
    }

    fn read(&self, site: &Site<'_, '_, Graph>) -> Result<Vec<u64>, Missing> {
        let readings = self.readings.iter().map(|&(name, reading)| {
            let position = site.frame().slot(self.position(name));
            Ok(match reading {
                Reading::Id => key(site.id(position)),
                Reading::Length => site.rest(position)?.len() as u64,
                Reading::Condition | Reading::Binding => {
                    Node::of(site.node(position)?).data_when(site.is_swapped(position)) as u64
                }
            })
        });
        readings.collect()
    }
}

/// Runs the guards of the named patterns that a match of `pattern` holds.
fn named_pass(pattern: &Pattern, site: &Site<'_, '_, Graph>, frame: &Frame) -> bool {
    pattern.preorder().iter().enumerate().all(|(at, it)| match (&it.form, frame.inner(at)) {
        (Form::Named(definition), Some(inner)) => {
            let token = permit(definition.number, &[key(site.id(inner.slot(0)))]);
            (token.is_some() || !definition.is_guarded)
                && named_pass(&definition.pattern, site, inner)
        }
        _ => true,
    })
}

fn at_address(patterns: &[&'static Pattern], address: usize) -> &'static Pattern {
    let inner = patterns.iter().enumerate().find_map(|(at, it)| match &it.form {
        Form::Named(definition) => {
            Some(at_address(&definition.pattern.preorder(), inside(at, address)?))
        }
        _ => None,
    });
    inner.unwrap_or_else(|| patterns[address])
}

fn fetch<T: Param<Machine, M>, M>(
    call: &mut Call<'_, '_, Graph, Value>,
    parameter: usize,
    position: Option<usize>,
) -> Result<Vec<T>, Missing> {
    match position {
        Some(position) => Ok(vec![T::at(call, call.site.frame().slot(position))?]),
        None => T::all(call, parameter),
    }
}

fn call_method(
    spec: &Spec,
    token: Option<u64>,
    machine: &mut Machine,
    call: &mut Call<'_, '_, Graph, Value>,
) -> Outcome {
    let mut taken = Vec::new();
    let patterns = spec.pattern.preorder();
    for (index, take) in spec.takes.iter().enumerate().rev() {
        let position =
            patterns.iter().position(|pattern| pattern.name.as_ref() == Some(&take.name));
        let single = position.filter(|&at| take.part != Part::InputX && !patterns[at].is_rest);
        taken.push(match take.ty {
            Type::Value => arguments(fetch::<Value, _>(call, index, single)?),
            Type::Near => arguments(fetch::<Near, _>(call, index, single)?),
            Type::Far => arguments(fetch::<Far, _>(call, index, single)?),
        });
    }
    taken.reverse();
    let received = machine.receive(spec.number, token, taken);
    match (spec.returns, spec.results) {
        (Type::Near, _) => Return::<Machine, _>::deliver(Near(received), call),
        (Type::Far, _) => Return::<Machine, _>::deliver(Far(received), call),
        (_, 0) => Return::<Machine, _>::deliver(machine.perform::<0>(&received), call),
        (_, 1) => Return::<Machine, _>::deliver(machine.perform::<1>(&received), call),
        (_, count) => Return::<Machine, _>::deliver(machine.perform_any(&received, count), call),
    }
}

impl RuleBody<Machine> for Body {
    fn signature(&self) -> Signature {
        let parameters = self.spec.takes.iter().map(|take| Parameter {
            position: self.position(&take.name) as u8,
            field: (take.part == Part::InputX).then_some("x"),
            kind: match take.ty {
                Type::Value => <Value as Param<Machine, _>>::kind(),
                Type::Near => <Near as Param<Machine, _>>::kind(),
                Type::Far => <Far as Param<Machine, _>>::kind(),
            },
        });
        let output = match (self.spec.returns, self.spec.results) {
            (Type::Near, _) => <Near as Return<Machine, _>>::output(),
            (Type::Far, _) => <Far as Return<Machine, _>>::output(),
            (_, count) => Output::Values(Some(count)),
        };
        let consumer = self.spec.consumer.map(|kind| &*vec![kinds(kind)].leak());
        Signature::new(&parameters.collect::<Vec<_>>(), output, consumer, false)
    }

    fn emit(&self, machine: &mut Machine, call: &mut Call<'_, '_, Graph, Value>) -> Outcome {
        call_method(self.spec, None, machine, call)
    }

    fn fields(&self, graph: &Graph, position: usize, id: Id, swapped: bool) -> bool {
        graph
            .node(id)
            .is_some_and(|op| Node::of(op).fits(at_address(&self.patterns, position), swapped))
    }

    fn guard<'g>(
        &self,
        machine: &Machine,
        site: &Site<'_, 'g, Graph>,
        _: [&'g Machine; 0],
    ) -> Result<Verdict<'g, Machine>, Missing> {
        if self.spec.guard != Guard::Bind {
            let passes = match self.spec.guard {
                Guard::None => named_pass(&self.spec.pattern, site, site.frame()),
                _ => self.permit(site)?.is_some(),
            };
            return Ok(if passes { Verdict::Pass } else { Verdict::Fail });
        }
        // These are function pointers, so they find the body again through the site.
        Verdict::bind(
            machine,
            site,
            |_, site| {
                let body = Body::of(site);
                Ok(body.permit(site)?.map(|token| (body.spec, token)))
            },
            |(spec, token), machine, call| call_method(spec, Some(token), machine, call),
        )
    }

    fn cost(&self, _: &Machine, site: &Site<'_, '_, Graph>) -> Result<u32, Missing> {
        Ok(price(self.spec.number, &self.read(site)?))
    }
}
