//! The same simplifications in egg: one e-graph for each function, run to saturation.

use std::cmp::Ordering;

use anyhow::Result;
use egg::{
    Analysis, Applier, AstSize, DidMerge, ENodeOrVar, Extractor, Id, Language, Pattern, PatternAst,
    Rewrite, Runner, SimpleScheduler, Subst, Symbol, Var,
};
use plain_ir::code::log2;
use plain_ir::ir::{self, Function, Op, Type};

use super::arithmetic::Alu::{self, *};
use super::editable::{Editable, for_each_input};
use super::rules::Simplify;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Term {
    Operation(Alu, [Id; 2]),
    Number(Type, i64),
    /// Any other value.
    Opaque(Type, ir::Id),
}

impl Language for Term {
    type Discriminant = Option<Alu>;

    fn discriminant(&self) -> Option<Alu> {
        if let Self::Operation(op, _) = self { Some(*op) } else { None }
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

/// Folds constants.
#[derive(Default)]
struct Folding;

#[derive(Debug)]
struct Facts {
    ty: Type,
    constant: Option<i64>,
}

type EGraph = egg::EGraph<Term, Folding>;

impl Analysis<Term> for Folding {
    type Data = Facts;

    fn make(egraph: &mut EGraph, term: &Term, _: Id) -> Facts {
        match *term {
            Term::Operation(op, children) => {
                let [x, y] = children.map(|child| &egraph[child].data);
                let constant = x.constant.zip(y.constant).map(|(a, b)| op.fold(x.ty, a, b));
                Facts { ty: x.ty, constant }
            }
            Term::Number(ty, value) => Facts { ty, constant: Some(value) },
            Term::Opaque(ty, _) => Facts { ty, constant: None },
        }
    }

    fn merge(&mut self, into: &mut Facts, from: Facts) -> DidMerge {
        egg::merge_option(&mut into.constant, from.constant, |_, _| DidMerge(false, false))
    }

    fn modify(egraph: &mut EGraph, class: Id) {
        if let Facts { ty, constant: Some(value) } = egraph[class].data {
            let number = egraph.add(Term::Number(ty, value));
            egraph.union(class, number);
        }
    }
}

/// Gives what equals a match, from the classes of its variables.
type Equal = fn(&mut EGraph, Alu, &[Id]) -> Option<Id>;

struct Computed(Alu, Vec<Var>, Equal);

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

fn with_constant(egraph: &mut EGraph, op: Alu, classes: &[Id]) -> Option<Id> {
    let (x, Facts { ty, constant }) = (classes[0], &egraph[classes[1]].data);
    let (ty, k) = (*ty, (*constant)?);
    let (op, k) = match (op, k) {
        (Mul | And, 0) => return Some(classes[1]),
        (_, 0) | (Mul, 1) | (And, -1) => return Some(x),
        (Mul, _) => (Shl, log2(k)?.into()),
        (Sub, _) => (Add, Sub.fold(ty, 0, k)),
        _ => return None,
    };
    let y = egraph.add(Term::Number(ty, k));
    Some(egraph.add(Term::Operation(op, [x, y])))
}

fn with_itself(egraph: &mut EGraph, op: Alu, classes: &[Id]) -> Option<Id> {
    let zero = Term::Number(egraph[classes[0]].data.ty, 0);
    Some(if matches!(op, And | Or) { classes[0] } else { egraph.add(zero) })
}

fn gather(egraph: &mut EGraph, _: Alu, classes: &[Id]) -> Option<Id> {
    let [a, b] = [1, 2].map(|variable| egraph[classes[variable]].data.constant);
    let ty = egraph[classes[0]].data.ty;
    let y = egraph.add(Term::Number(ty, Add.fold(ty, a?, b?)));
    Some(egraph.add(Term::Operation(Add, [classes[0], y])))
}

/// A rewrite from a pattern in postfix form, where a digit is a variable, `+` is a sum and `*` is
/// `op`.
fn rewrite(op: Alu, postfix: &str, equal: Equal) -> Rewrite<Term, Folding> {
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
    rewrites: Vec<Rewrite<Term, Folding>>,
}

impl Egg {
    /// Each order of a pattern is listed, which is quicker than rules for commutativity.
    pub fn new() -> Self {
        let mut rewrites = Vec::new();
        for op in [Add, Sub, Mul, And, Or, Xor, Shl] {
            rewrites.push(rewrite(op, "01*", with_constant));
            rewrites.extend(op.swaps().then(|| rewrite(op, "10*", with_constant)));
        }
        rewrites.extend([And, Or, Sub, Xor].map(|op| rewrite(op, "00*", with_itself)));
        rewrites.extend(["01+1*", "10+1*"].map(|text| rewrite(Sub, text, |_, _, x| Some(x[0]))));
        rewrites.extend(["01+2+", "10+2+", "201++", "210++"].map(|at| rewrite(Add, at, gather)));
        Self { rewrites }
    }

    /// The size of the smallest tree that egg finds for each operation of `function`, by its id.
    pub fn smallest_sizes(&self, function: &Function) -> Vec<Option<usize>> {
        let (mut egraph, mut classes) = (EGraph::default(), vec![None; function.ops.len()]);
        for (node, op) in function.ops.iter().enumerate() {
            let Some((op, ty, x, y)) = Alu::of(op) else { continue };
            let children = [x, y].map(|id| {
                *classes[id as usize].get_or_insert_with(|| egraph.add(leaf(function, ty, id)))
            });
            classes[node] = Some(egraph.add(Term::Operation(op, children)));
        }
        let runner = Runner::<_, _>::default().with_egraph(egraph).with_node_limit(usize::MAX);
        let runner = runner.with_scheduler(SimpleScheduler).run(&self.rewrites);
        let extractor = Extractor::new(&runner.egraph, AstSize);
        classes.into_iter().map(|class| Some(extractor.find_best_cost(class?))).collect()
    }

    /// Compares the sizes, as trees, of the expressions that other nodes use.
    pub fn report_differences(&self, job: &str, functions: &[Function]) -> Result<()> {
        let (mut same, mut egg_smaller, mut ours_smaller) = (0, 0, 0);
        for before in functions {
            let mut after = Editable::new(before);
            Simplify::rules()?.rewrite(&mut after, &mut Simplify)?;
            let (theirs, mut ours) = (self.smallest_sizes(before), vec![1_usize; after.ops.len()]);
            for node in after.nodes().map(|id| id as usize) {
                if Alu::of(&after.ops[node]).is_some() {
                    let sizes = inputs(&after.ops[node]).into_iter().map(|input| ours[input]);
                    ours[node] = sizes.fold(1, usize::saturating_add);
                    continue;
                }
                let old_inputs = before.ops.get(node).map(inputs).unwrap_or_default();
                let pairs = old_inputs.into_iter().zip(inputs(&after.ops[node]));
                for (old, new) in pairs.filter(|&(old, _)| Alu::of(&before.ops[old]).is_some()) {
                    *match theirs[old].cmp(&Some(ours[new])) {
                        Ordering::Less => &mut egg_smaller,
                        Ordering::Equal => &mut same,
                        Ordering::Greater => &mut ours_smaller,
                    } += 1;
                }
            }
        }
        println!(
            "results job={job} peer=egg same-size={same} egg-smaller={egg_smaller} \
             ours-smaller={ours_smaller}"
        );
        Ok(())
    }
}

fn leaf(function: &Function, ty: Type, id: ir::Id) -> Term {
    match function.ops[id as usize] {
        Op::Const { value, .. } => Term::Number(ty, value),
        _ => Term::Opaque(ty, id),
    }
}

fn inputs(op: &Op) -> Vec<usize> {
    let mut inputs = Vec::new();
    for_each_input(&mut op.clone(), |input| inputs.push(*input as usize));
    inputs
}
