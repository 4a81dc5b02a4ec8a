//! Bit-vector terms. One term is both evaluated, for tests, and printed, for the solver.

mod node;
mod operators;
mod simplify;
pub(crate) mod smt;

use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashMap;

pub(crate) use node::{Dag, Function, Node, Op, mask, signed};

/// The widest term, in bits.
const MAX_WIDTH: u32 = 128;

/// Holds terms. The verifier makes its own; make one to test a model on constants.
#[derive(Default)]
pub struct Terms(RefCell<Store>);

#[derive(Default)]
struct Store {
    dag: Dag,
    known: FxHashMap<Node, u32>,
    /// The first operation whose widths did not fit.
    mistake: Option<String>,
}

/// A value of 1 to 128 bits, which may depend on inputs. A condition is a term of one bit.
///
/// `+ - * & | ^ ! <<` and unary `-` wrap, and take a term of the same width or an `i128` on the
/// right. Widths that do not fit are reported by the verifier, and never panic.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    terms: &'t Terms,
    pub(crate) index: u32,
    width: u32,
}

impl Terms {
    /// An empty store.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn constant(&self, width: u32, bits: u128) -> Term<'_> {
        let width = self.checked(width);
        self.intern(Node::leaf(Op::Constant(bits & mask(width)), width))
    }

    pub(crate) fn input(&self, name: &str, width: u32) -> Term<'_> {
        self.intern(Node::leaf(Op::Input(self.name(name)), self.checked(width)))
    }

    /// The place of `name` in [`Dag::names`].
    pub(crate) fn name(&self, name: &str) -> u32 {
        let names = &mut self.0.borrow_mut().dag.names;
        let known = names.iter().position(|other| other == name);
        known.unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        }) as u32
    }

    pub(crate) fn mistake(&self) -> Option<String> {
        self.0.borrow().mistake.clone()
    }

    pub(crate) fn take_dag(&self) -> Dag {
        self.0.take().dag
    }

    pub(crate) fn complain(&self, mistake: String) {
        self.0.borrow_mut().mistake.get_or_insert(mistake);
    }

    fn checked(&self, width: u32) -> u32 {
        if !(1..=MAX_WIDTH).contains(&width) {
            self.complain(format!("a term has {width} bits, and not 1 to {MAX_WIDTH}"));
        }
        width.clamp(1, MAX_WIDTH)
    }

    fn intern(&self, node: Node) -> Term<'_> {
        let Store { dag, known, .. } = &mut *self.0.borrow_mut();
        let index = *known.entry(node).or_insert_with(|| {
            dag.nodes.push(node);
            dag.nodes.len() as u32 - 1
        });
        Term { terms: self, index, width: node.width }
    }
}

impl<'t> Term<'t> {
    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Its bits, if it is a constant. Operations on constants give constants.
    pub fn value(self) -> Option<u128> {
        if let Op::Constant(bits) = self.node().op { Some(bits) } else { None }
    }

    /// A constant of the same width, made of the low bits of `value`.
    #[must_use]
    pub fn constant(self, value: i128) -> Self {
        self.terms.constant(self.width, value as u128)
    }

    /// `then` if this condition holds, and otherwise `other`.
    #[must_use]
    pub fn select(self, then: Self, other: Self) -> Self {
        Self::make(Op::Select, then.width, &[self.expect(1), then, other.expect(then.width)])
    }

    /// `width` bits, from the bit `low` up.
    #[must_use]
    pub fn extract(self, low: u32, width: u32) -> Self {
        if low.saturating_add(width) > self.width {
            self.terms.complain(format!("a term of {} bits has no {width} from {low}", self.width));
            return self.terms.constant(width, 0);
        }
        Self::make(Op::Extract(low), self.terms.checked(width), &[self])
    }

    /// The same unsigned number in `width` bits, or its low bits if those are fewer.
    #[must_use]
    pub fn unsigned(self, width: u32) -> Self {
        self.resize(Op::ZeroExtend, width)
    }

    /// The same signed number in `width` bits, or its low bits if those are fewer.
    #[must_use]
    pub fn signed(self, width: u32) -> Self {
        self.resize(Op::SignExtend, width)
    }

    /// These bits above those of `low`.
    #[must_use]
    pub fn concat(self, low: Self) -> Self {
        match self.width + low.width {
            width @ ..=MAX_WIDTH => Self::make(Op::Concat, width, &[self, low]),
            width => self.terms.constant(width, 0),
        }
    }

    /// What `compute` makes of this term's bits and those of `other`, as `width` bits.
    ///
    /// This is for operations that have no formula here, such as those on floats. Tests call
    /// `compute`. The solver knows only that one `name`, at the same widths, is one function.
    #[must_use]
    pub fn apply(
        self,
        other: Self,
        name: &str,
        width: u32,
        compute: impl Fn(u128, u128) -> u128 + 'static,
    ) -> Self {
        let width = self.terms.checked(width);
        let key = (self.terms.name(name), [self.width, other.width, width]);
        let number = {
            let functions = &mut self.terms.0.borrow_mut().dag.functions;
            functions.iter().position(|function| function.key == key).unwrap_or_else(|| {
                functions.push(Function { key, compute: Box::new(compute) });
                functions.len() - 1
            })
        };
        Self::make(Op::Apply(number as u32), width, &[self, other])
    }

    /// The byte that memory holds at this address before anything is stored.
    pub(crate) fn initial_byte(self) -> Self {
        Self::make(Op::Byte, 8, &[self])
    }

    fn resize(self, extend: Op, width: u32) -> Self {
        match self.terms.checked(width) {
            width if width <= self.width => self.extract(0, width),
            width => Self::make(extend, width, &[self]),
        }
    }

    /// The term itself if it has that width. Otherwise the mistake is noted.
    pub(crate) fn expect(self, width: u32) -> Self {
        if self.width == width {
            return self;
        }
        self.terms.complain(format!("a term of {} bits stands for one of {width}", self.width));
        self.terms.constant(width, 0)
    }

    fn node(self) -> Node {
        self.terms.0.borrow().dag.nodes[self.index as usize]
    }

    fn argument(self, nth: usize) -> Self {
        let index = self.node().arguments[nth];
        Self { index, width: self.terms.0.borrow().dag.nodes[index as usize].width, ..self }
    }

    fn make(op: Op, width: u32, arguments: &[Self]) -> Self {
        let terms = arguments[0].terms;
        if arguments.iter().any(|argument| !std::ptr::eq(argument.terms, terms)) {
            terms.complain("terms of two stores are mixed".to_owned());
            return terms.constant(width, 0);
        }
        let mut node = Node::leaf(op, width);
        let (mut values, mut is_constant) = ([0; 3], op != Op::Byte);
        for (nth, argument) in arguments.iter().enumerate() {
            node.arguments[nth] = argument.index;
            match argument.value() {
                Some(bits) => values[nth] = bits,
                None => is_constant = false,
            }
        }
        if is_constant {
            let bits = terms.0.borrow().dag.compute(&node, values);
            return terms.constant(width, bits);
        }
        simplify::simplify(op, width, arguments).unwrap_or_else(|| terms.intern(node))
    }
}

impl fmt::Debug for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} terms", self.0.borrow().dag.nodes.len())
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {} bits", self.node().op, self.width)
    }
}
