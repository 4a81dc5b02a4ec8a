//! The same simplifications in egg: one e-graph for each function, run to saturation.

use egg::{
    Analysis, Applier, AstSize, DidMerge, ENodeOrVar, Extractor, Id, Language, Pattern, PatternAst,
    Rewrite, Runner, SimpleScheduler, Subst, Symbol, Var,
};
use graph_ir::nodes::ConstNode;
use graph_ir::{Graph, NodeId, Type};
use shapes::Op::{self, *};

use super::arithmetic::{OPERATIONS, exponent, fold};
use super::by_hand::inputs;
use crate::opcodes::Opcodes;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Term {
    Operation(Op, [Id; 2]),
    Number {
        is_wide: bool,
        value: i64,
    },
    /// Any other value.
    Opaque {
        is_wide: bool,
        id: NodeId,
    },
}

impl Language for Term {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        match self {
            Self::Operation(op, _) => *op,
            Self::Number { .. } => Const,
            Self::Opaque { .. } => Other,
        }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Operation(a, _), Self::Operation(b, _)) => a == b,
            _ => self == other,
        }
    }

    fn children(&self) -> &[Id] {
        if let Self::Operation(_, children) = self { children } else { &[] }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        if let Self::Operation(_, children) = self { children } else { &mut [] }
    }
}

impl From<ConstNode> for Term {
    fn from(k: ConstNode) -> Self {
        Self::Number { is_wide: k.ty == Type::I64, value: k.value }
    }
}

/// Folds constants.
#[derive(Default)]
struct Folding;

#[derive(Debug)]
struct Facts {
    ty: Type,
    constant: Option<ConstNode>,
}

type EGraph = egg::EGraph<Term, Folding>;

impl Analysis<Term> for Folding {
    type Data = Facts;

    fn make(egraph: &mut EGraph, term: &Term, _: Id) -> Facts {
        let ty = |is_wide| if is_wide { Type::I64 } else { Type::I32 };
        match *term {
            Term::Operation(op, children) => {
                let [x, y] = children.map(|child| &egraph[child].data);
                let constant = x.constant.zip(y.constant).map(|(a, b)| fold(op, &a, &b));
                Facts { ty: x.ty, constant }
            }
            Term::Number { is_wide, value } => {
                Facts { ty: ty(is_wide), constant: Some(ConstNode::new(ty(is_wide), value)) }
            }
            Term::Opaque { is_wide, .. } => Facts { ty: ty(is_wide), constant: None },
        }
    }

    fn merge(&mut self, into: &mut Facts, from: Facts) -> DidMerge {
        egg::merge_option(&mut into.constant, from.constant, |_, _| DidMerge(false, false))
    }

    fn modify(egraph: &mut EGraph, class: Id) {
        if let Some(constant) = egraph[class].data.constant {
            let number = egraph.add(constant.into());
            egraph.union(class, number);
        }
    }
}

/// Gives what equals a match, from the classes of its variables.
type Equal = fn(&mut EGraph, Op, &[Id]) -> Option<Id>;

struct Computed(Op, Vec<Var>, Equal);

impl Applier<Term, Folding> for Computed {
    fn apply_one(
        &self,
        egraph: &mut EGraph,
        class: Id,
        subst: &Subst,
        _: Option<&PatternAst<Term>>,
        _: Symbol,
    ) -> Vec<Id> {
        let Self(op, variables, equal) = self;
        // Operations on constants alone are folded by the analysis.
        if egraph[class].data.constant.is_some() {
            return Vec::new();
        }
        let classes: Vec<_> = variables.iter().map(|&variable| subst[variable]).collect();
        let equal = equal(egraph, *op, &classes);
        equal.filter(|&equal| egraph.union(class, equal)).into_iter().collect()
    }
}

fn with_constant(egraph: &mut EGraph, op: Op, classes: &[Id]) -> Option<Id> {
    let (x, k) = (classes[0], egraph[classes[1]].data.constant?);
    let (op, k) = match (op, k.value) {
        (Mul | And, 0) => return Some(classes[1]),
        (_, 0) | (Mul, 1) | (And, -1) => return Some(x),
        (Mul, _) => (Shl, exponent(&k)?),
        (Sub, value) => (Add, ConstNode::new(k.ty, value.wrapping_neg())),
        _ => return None,
    };
    let y = egraph.add(k.into());
    Some(egraph.add(Term::Operation(op, [x, y])))
}

fn with_itself(egraph: &mut EGraph, op: Op, classes: &[Id]) -> Option<Id> {
    let zero = ConstNode::new(egraph[classes[0]].data.ty, 0);
    Some(if matches!(op, And | Or) { classes[0] } else { egraph.add(zero.into()) })
}

fn gather(egraph: &mut EGraph, _: Op, classes: &[Id]) -> Option<Id> {
    let [a, b] = [1, 2].map(|variable| egraph[classes[variable]].data.constant);
    let y = egraph.add(fold(Add, &a?, &b?).into());
    Some(egraph.add(Term::Operation(Add, [classes[0], y])))
}

/// A rewrite from a pattern in postfix form, where a digit is a variable, `+` is a sum and `*` is
/// `op`.
fn rewrite(op: Op, postfix: &str, equal: Equal) -> Rewrite<Term, Folding> {
    let (mut ast, mut stack) = (PatternAst::default(), Vec::new());
    for symbol in postfix.chars() {
        let node = symbol.to_digit(10).map(|n| ENodeOrVar::Var(Var::from_u32(n))).or_else(|| {
            let (y, x) = (stack.pop()?, stack.pop()?);
            Some(ENodeOrVar::ENode(Term::Operation(if symbol == '+' { Add } else { op }, [x, y])))
        });
        stack.extend(node.map(|node| ast.add(node)));
    }
    let pattern = Pattern::new(ast);
    let applier =
        Computed(op, (0..pattern.vars().len() as u32).map(Var::from_u32).collect(), equal);
    Rewrite::new(format!("{op:?} {postfix}"), pattern, applier).expect("its variables are bound")
}

pub struct Egg {
    opcodes: Opcodes,
    rewrites: Vec<Rewrite<Term, Folding>>,
}

impl Egg {
    /// Each order of a pattern is listed, which is quicker than rules for commutativity.
    pub fn new() -> Self {
        let mut rewrites = Vec::new();
        for op in OPERATIONS {
            rewrites.push(rewrite(op, "01*", with_constant));
            rewrites.extend(op.swaps().then(|| rewrite(op, "10*", with_constant)));
        }
        rewrites.extend([And, Or, Sub, Xor].map(|op| rewrite(op, "00*", with_itself)));
        rewrites.extend(["01+1*", "10+1*"].map(|text| rewrite(Sub, text, |_, _, x| Some(x[0]))));
        rewrites.extend(["01+2+", "10+2+", "201++", "210++"].map(|at| rewrite(Add, at, gather)));
        Self { opcodes: Opcodes::new(), rewrites }
    }

    /// The size of the smallest tree that egg finds for each operation of `graph`, by its index.
    pub fn smallest_sizes(&self, graph: &Graph) -> Vec<Option<usize>> {
        let (mut egraph, mut classes) = (EGraph::default(), vec![None; graph.id_bound()]);
        for node in graph.all_nodes() {
            let op = self.opcodes.of(graph, node);
            if let Some((x, y)) = OPERATIONS.contains(&op).then(|| inputs(graph, node)).flatten() {
                let children = [x, y].map(|id| {
                    *classes[id.index()].get_or_insert_with(|| egraph.add(leaf(graph, id)))
                });
                classes[node.index()] = Some(egraph.add(Term::Operation(op, children)));
            }
        }
        let runner = Runner::<_, _>::default().with_egraph(egraph).with_node_limit(usize::MAX);
        let runner = runner.with_scheduler(SimpleScheduler).run(&self.rewrites);
        let extractor = Extractor::new(&runner.egraph, AstSize);
        classes.into_iter().map(|class| Some(extractor.find_best_cost(class?))).collect()
    }
}

fn leaf(graph: &Graph, id: NodeId) -> Term {
    let is_wide = graph.type_of(id) == Some(Type::I64);
    graph.get::<ConstNode>(id).map_or(Term::Opaque { is_wide, id }, |&constant| constant.into())
}
