//! Invents rules of every form. The build script and the tests share this file.

use fastrand::Rng;

use super::spec::{
    Alternative, Definition, Form, Guard, Kind, Part, Pattern, Slot, Spec, Take, Type,
};

/// Each kind as often as it should be drawn.
pub const KINDS: &[Kind] = {
    use Kind::*;
    &[
        Const, Const, Const, Add, Add, Add, Add, Mul, Mul, Sub, Neg, Neg, Cmp, Cmp, Select, DivRem,
        Load, Load, Load, Load, Store, Store, Call, Call, Zip, Clamp, Check, Bump, View, Length,
        Repeat,
    ]
};

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

/// The rules that the build script writes out as real `#[match_rule]`s.
pub fn written_rules() -> Vec<Spec> {
    let mut rng = Rng::with_seed(1);
    let mut rules: Vec<_> = (0..160).map(|number| rule(&mut rng, number)).collect();
    rules.extend((160..200).map(|number| placed_rule(&mut rng, number)));
    rules
}

/// A rule with several roots, `provides` or `at`.
pub fn placed_rule(rng: &mut Rng, number: usize) -> Spec {
    loop {
        let roots = pick(rng, &[1, 1, 1, 2, 2, 3]);
        let mut inventor = Inventor::new(rng, number);
        let pattern = if roots > 1 { inventor.roots(roots) } else { inventor.root(Type::Value) };
        let inner: Vec<_> = pattern.roots().flat_map(always_covered).collect();
        let mut choose =
            |percent| (!inner.is_empty() && chance(rng, percent)).then(|| pick(rng, &inner));
        let (provided, at) = (choose(50), choose(35).and_then(|it| it.name.clone()));
        let provides = provided.and_then(|it| Some((it.name.clone()?, rng.usize(..=it.result))));
        let mut takes = takes(rng, &pattern);
        takes.retain(|it| {
            it.part != Part::Whole || provides.iter().all(|(name, _)| *name != it.name)
        });
        let results = pattern.roots().map(|it| it.kinds().map(Kind::results).max().unwrap_or(1));
        let results = results.sum::<usize>() + usize::from(provides.is_some());
        let (returns, consumer) = (Type::Value, None);
        let spec =
            Spec { pattern, takes, returns, results, consumer, provides, at, ..rule(rng, number) };
        if spec.is_placed() && (roots == 1 || swaps(&spec) <= 4) {
            return spec;
        }
    }
}

/// The named nodes beneath `pattern` that each of its matches covers.
fn always_covered(pattern: &Pattern) -> Vec<&Pattern> {
    let is_sure = |it: &&Pattern| matches!(it.form, Form::Plain) && !it.looks && !it.is_optional;
    let own = |it| Some(it).filter(|it: &&Pattern| it.name.is_some() && !it.head.is_empty());
    let inputs = pattern.operands().into_iter().filter(is_sure);
    inputs.flat_map(|it| own(it).into_iter().chain(always_covered(it))).collect()
}

/// No expansion has more nodes that swap.
fn swaps(spec: &Spec) -> usize {
    let named = spec.definitions().into_iter().flat_map(|it| it.pattern.preorder());
    let can_swap =
        |it: &&Pattern| it.kinds().any(|it| matches!(it, Kind::Add | Kind::Mul | Kind::Cmp));
    named.chain(spec.pattern.preorder()).filter(can_swap).map(|it| it.slots().len() - 1).sum()
}

pub fn rule(rng: &mut Rng, number: usize) -> Spec {
    let is_conversion = chance(rng, 16);
    let (from, to) = pick(
        rng,
        &[
            (Type::Value, Type::Near),
            (Type::Value, Type::Near),
            (Type::Value, Type::Far),
            (Type::Near, Type::Far),
            (Type::Far, Type::Near),
            (Type::Near, Type::Value),
        ],
    );
    let returns = if is_conversion || chance(rng, 35) { to } else { Type::Value };
    let mut inventor = Inventor::new(rng, number);
    let pattern = if is_conversion { inventor.fresh() } else { inventor.root(returns) };
    let takes = match is_conversion {
        true => vec![Take { name: "n1".to_owned(), part: Part::Whole, ty: from }],
        false => takes(rng, &pattern),
    };
    let all_results = pattern.kinds().map(Kind::results).max().unwrap_or(1);
    let is_short = returns == Type::Value && chance(rng, 8);
    Spec {
        number,
        pattern,
        takes,
        returns,
        results: all_results.saturating_sub(usize::from(is_short)),
        guard: if chance(rng, 30) { pick(rng, &[Guard::Test, Guard::Bind]) } else { Guard::None },
        priority: if chance(rng, 20) { rng.i32(-1..=2) } else { 0 },
        cost: chance(rng, 80).then(|| rng.u32(0..5)),
        duplicate: chance(rng, 20),
        consumer: (returns != Type::Value && chance(rng, 15))
            .then(|| pick(rng, &[Kind::Add, Kind::Load])),
        provides: None,
        at: None,
    }
}

fn takes(rng: &mut Rng, pattern: &Pattern) -> Vec<Take> {
    let mut takes = Vec::new();
    for (name, capture) in pattern.captures() {
        let is_typed = !capture.head.is_empty();
        let is_closed = |other: &&Pattern| other.name != capture.name || other.arguments.is_none();
        let has_x = capture.slots().first() == Some(&Slot::One);
        let part = match () {
            () if capture.is_rest => Part::List,
            () if has_x && pattern.preorder().iter().all(is_closed) && chance(rng, 60) => {
                Part::InputX
            }
            () if is_typed
                && (pattern.roots().any(|root| std::ptr::eq(capture, root))
                    || chance(rng, if capture.looks { 40 } else { 85 })) =>
            {
                continue;
            }
            () => Part::Whole,
        };
        let ty = if chance(rng, 35) { pick(rng, &[Type::Near, Type::Far]) } else { Type::Value };
        if chance(rng, 93) {
            takes.push(Take { name: name.to_owned(), part, ty });
        }
    }
    takes
}

struct Inventor<'a> {
    rng: &'a mut Rng,
    names: usize,
    /// Named subpatterns that are no ancestors of what comes next, so that it may repeat them.
    finished: Vec<Pattern>,
    /// The number of the last named pattern.
    definitions: usize,
    /// How many forms that multiply expansions it has used.
    choices: usize,
}

impl<'a> Inventor<'a> {
    fn new(rng: &'a mut Rng, rule: usize) -> Self {
        Self { rng, names: 0, finished: Vec::new(), definitions: 1000 * (rule + 1), choices: 0 }
    }

    /// Several roots, which one name joins.
    fn roots(&mut self, count: usize) -> Pattern {
        use Kind::*;
        let join = self.fresh();
        let mut roots: Vec<_> = (0..count)
            .map(|_| {
                let kind = pick(self.rng, &[Load, Load, Store, Store, Neg, Sub, Add, DivRem, Bump]);
                let mut inputs = vec![join.clone()];
                if chance(self.rng, 30) {
                    let inner = Pattern { name: self.fresh().name, ..self.unary(join.clone()) };
                    self.finished.push(inner.clone());
                    inputs = vec![inner];
                }
                inputs.extend(kind.inputs()[1..].iter().map(|_| self.input(1)));
                self.rng.shuffle(&mut inputs);
                self.node(kind, inputs)
            })
            .collect();
        Pattern { partners: roots.split_off(1), ..roots.remove(0) }
    }

    fn root(&mut self, returns: Type) -> Pattern {
        if chance(self.rng, 6) {
            let operators = self.rng.usize(5..=6);
            return self.wide(operators);
        }
        let is_operand = returns != Type::Value;
        let (depth, kind) = (pick(self.rng, &[0, 0, 1, 1, 1, 2]), self.kind(is_operand));
        if is_operand && chance(self.rng, 12) {
            return self.remainder();
        }
        self.typed(kind, depth, is_operand)
    }

    fn kind(&mut self, needs_result: bool) -> Kind {
        let kind = pick(self.rng, KINDS);
        if needs_result && kind == Kind::Store { Kind::Load } else { kind }
    }

    /// Nested operators that all swap their inputs.
    fn wide(&mut self, operators: usize) -> Pattern {
        if operators == 0 {
            return self.input(0);
        }
        let kind = pick(self.rng, &[Kind::Add, Kind::Add, Kind::Mul, Kind::Cmp]);
        let (head, left) = (vec![self.alternative(kind)], self.rng.usize(..operators));
        let arguments = vec![vec![self.wide(left)], vec![self.wide(operators - 1 - left)]];
        Pattern { head, arguments: Some(arguments), ..Pattern::default() }
    }

    fn input(&mut self, depth: usize) -> Pattern {
        let inner = if chance(self.rng, 2) { self.both_results() } else { self.plain_input(depth) };
        let mut pattern = match self.rng.u32(..100) {
            ..4 if self.may_choose() => Pattern { is_optional: true, ..self.unary(inner) },
            4..9 if self.may_choose() => self.either(inner),
            _ => inner,
        };
        if !pattern.head.is_empty() && chance(self.rng, 25) {
            pattern = self.named(pattern);
        }
        let is_name = pattern.head.is_empty() && matches!(pattern.form, Form::Plain);
        Pattern { looks: !is_name && chance(self.rng, 12), ..pattern }
    }

    fn may_choose(&mut self) -> bool {
        self.choices += 1;
        self.choices <= 3
    }

    fn node(&mut self, kind: Kind, inputs: impl IntoIterator<Item = Pattern>) -> Pattern {
        let arguments = Some(inputs.into_iter().map(|input| vec![input]).collect());
        Pattern { head: vec![self.alternative(kind)], arguments, ..Pattern::default() }
    }

    fn unary(&mut self, input: Pattern) -> Pattern {
        let kind = pick(self.rng, &[Kind::Neg, Kind::Neg, Kind::Load, Kind::View]);
        self.node(kind, [input])
    }

    /// `first`, or another subtree with the same names.
    fn either(&mut self, first: Pattern) -> Pattern {
        let named = first.preorder().iter().filter(|it| it.name.is_some()).count();
        let can_reverse = first.name.is_none() && named == first.captures().len();
        let second = match first.operands()[..] {
            [x, y] if can_reverse && first.slots() == [Slot::One; 2] => {
                self.node(Kind::Sub, [y.clone(), x.clone()])
            }
            _ => self.unary(first.clone()),
        };
        let arguments = Some(vec![vec![first], vec![second]]);
        Pattern { form: Form::Either, arguments, ..Pattern::default() }
    }

    /// Moves the unnamed top of `whole` into a named pattern, whose inputs are the rest.
    fn named(&mut self, mut whole: Pattern) -> Pattern {
        fn can_move(pattern: &Pattern) -> bool {
            let is_list = |it: &&Pattern| it.is_rest && it.name.is_some();
            let is_either = matches!(pattern.form, Form::Either);
            pattern.name.is_none() && !is_either && !pattern.operands().iter().any(is_list)
        }
        fn cut(pattern: &mut Pattern, inputs: &mut Vec<Vec<Pattern>>) {
            if can_move(pattern) {
                return pattern
                    .arguments
                    .iter_mut()
                    .flatten()
                    .flatten()
                    .for_each(|it| cut(it, inputs));
            }
            let input = Pattern { form: Form::Input(inputs.len()), ..Pattern::default() };
            inputs.push(vec![std::mem::replace(pattern, input)]);
        }
        if !can_move(&whole) {
            return whole;
        }
        let mut inputs = Vec::new();
        cut(&mut whole, &mut inputs);
        self.definitions += 1;
        let definition = Definition {
            number: self.definitions,
            pattern: whole,
            is_guarded: chance(self.rng, 30),
        };
        Pattern {
            form: Form::Named(Box::new(definition)),
            arguments: Some(inputs),
            ..Pattern::default()
        }
    }

    fn both_results(&mut self) -> Pattern {
        let remainder = self.remainder();
        let mut results = [Pattern { result: 0, ..remainder.clone() }, remainder];
        self.rng.shuffle(&mut results);
        let kind = pick(self.rng, &[Kind::Sub, Kind::Mul]);
        self.node(kind, results)
    }

    fn plain_input(&mut self, depth: usize) -> Pattern {
        if !self.finished.is_empty() && chance(self.rng, 14) {
            return self.repeat();
        }
        let pattern = match self.rng.u32(..100) {
            ..7 => Pattern::default(),
            7..60 if depth > 0 => {
                let kind = self.kind(true);
                self.typed(kind, depth - 1, true)
            }
            7..15 => self.typed(Kind::Const, 0, true),
            96.. => self.remainder(),
            _ => self.fresh(),
        };
        self.finished.extend(pattern.name.is_some().then(|| pattern.clone()));
        pattern
    }

    /// An earlier name, alone or with a type.
    fn repeat(&mut self) -> Pattern {
        let index = self.rng.usize(..self.finished.len());
        let Pattern { head, result, name, .. } = self.finished[index].clone();
        if chance(self.rng, 70) {
            return Pattern { name, ..Pattern::default() };
        }
        if head.is_empty() {
            let kind = pick(self.rng, &[Kind::Load, Kind::Const, Kind::Neg]);
            self.finished[index].head = vec![self.alternative(kind)];
        }
        let mut head = self.finished[index].head.clone();
        head.iter_mut().for_each(|it| (it.data, it.binding) = (None, None));
        Pattern { head, result, name, ..Pattern::default() }
    }

    fn remainder(&mut self) -> Pattern {
        Pattern { head: vec![self.alternative(Kind::DivRem)], result: 1, ..self.fresh() }
    }

    fn fresh(&mut self) -> Pattern {
        self.names += 1;
        Pattern { name: Some(format!("n{}", self.names)), ..Pattern::default() }
    }

    fn typed(&mut self, kind: Kind, depth: usize, may_name_result: bool) -> Pattern {
        let mut pattern = if chance(self.rng, 50) { self.fresh() } else { Pattern::default() };
        pattern.head = self.head(kind);
        if may_name_result && pattern.kinds().eq([Kind::DivRem]) {
            pattern.result = self.rng.usize(..2);
        }
        if let ([Alternative { data: Some(_), binding, .. }], Some(name), Kind::Const) =
            (&mut pattern.head[..], &pattern.name, kind)
        {
            *binding = Some(format!("v{name}"));
        }
        if pattern.kinds().eq([Kind::Add]) && chance(self.rng, 20) && self.may_choose() {
            // Four operands have 120 variants, so they take up all the choices.
            let count = if self.choices == 1 && chance(self.rng, 25) { 4 } else { 3 };
            self.choices += 2 * (count - 3);
            pattern.arguments = Some((0..count).map(|_| vec![self.input(0)]).collect());
        } else if kind != Kind::Const && chance(self.rng, 85) {
            pattern.is_spread = matches!(kind, Kind::Call | Kind::Clamp) && chance(self.rng, 60);
            let arguments = kind.inputs().iter().map(|&slot| self.argument(slot, depth));
            pattern.arguments = Some(arguments.collect());
        }
        pattern
    }

    fn argument(&mut self, slot: Slot, depth: usize) -> Vec<Pattern> {
        let count = match slot {
            Slot::One => return vec![self.input(depth)],
            Slot::Optional => self.rng.usize(..2),
            Slot::List => self.rng.usize(..3),
        };
        let mut patterns: Vec<_> = (0..count).map(|_| self.input(depth)).collect();
        if (slot == Slot::List || count == 0) && self.rng.bool() {
            let rest = if chance(self.rng, 85) { self.fresh() } else { Pattern::default() };
            patterns.push(Pattern { is_rest: true, ..rest });
        }
        patterns
    }

    fn head(&mut self, kind: Kind) -> Vec<Alternative> {
        let group = |name: &str, kinds: &[Kind]| {
            vec![Alternative {
                name: name.to_owned(),
                kinds: kinds.to_vec(),
                data: None,
                binding: None,
            }]
        };
        match (kind, self.rng.u32(..100)) {
            (Kind::Add | Kind::Sub | Kind::Mul, ..15) => {
                group("Alu", &[Kind::Add, Kind::Sub, Kind::Mul])
            }
            (Kind::Neg | Kind::Load, ..15) => group("Unary", &[Kind::Neg, Kind::Load]),
            (Kind::Add | Kind::Cmp | Kind::DivRem, ..35) => {
                let other = pick(self.rng, &[Kind::Sub, Kind::Mul]);
                vec![self.alternative(other), self.alternative(kind)]
            }
            (Kind::Check | Kind::Bump, ..35) => {
                vec![self.alternative(kind), self.alternative(Kind::Load)]
            }
            _ => vec![self.alternative(kind)],
        }
    }

    fn alternative(&mut self, kind: Kind) -> Alternative {
        let has_test = matches!(kind, Kind::Const | Kind::Cmp) && chance(self.rng, 40);
        let data = has_test.then(|| pick(self.rng, &[vec![0], vec![1], vec![0, 2], vec![1, 3]]));
        Alternative { name: format!("{kind:?}"), kinds: vec![kind], data, binding: None }
    }
}
