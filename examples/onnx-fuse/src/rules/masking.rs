//! What a model does to attention scores before their `Softmax`: padding masks, causal masks and biases.

use match_runtime::{Patch, build, match_pattern};

use super::leaves::*;
use crate::infer::Mask;
use crate::ops::*;
use crate::tensor::{FLOAT, INT32, Tensor};
use crate::{Graph, Value};

/// Adding this to a score gives the same as replacing it.
const SWAMPING: f64 = -1e30;

#[derive(Clone, Copy)]
enum Term {
    Added(Value),
    /// The scores stay where the condition equals `keeps`.
    Filled {
        condition: Value,
        keeps: bool,
        fill: Value,
    },
}

/// One step from scores to scores.
#[derive(Clone, Copy)]
pub struct Adjustment {
    term: Term,
    /// If it only hides the keys that are padding, the mask with what to add to their scores.
    padding: Option<Mask>,
    /// If it can go in as a bias, whether it has a row for each query.
    has_queries: Option<bool>,
    is_finite: bool,
}

#[match_pattern("((Add scores term) | (Where term @scalar scores) | (Where term scores @scalar))", inputs(scores),
    when = graph[root_id].has_type_of(&graph[scores_id]) && let Some(found) = adjustment(graph, root_id, scores_id, term_id))]
pub fn adjusted(_: &Graph, found: Adjustment) -> Adjustment {
    found
}

fn adjustment(graph: &Graph, root: Value, scores: Value, term: Value) -> Option<Adjustment> {
    let is_finite =
        |value: Option<Value>| value.and_then(|it| graph[it].float).is_some_and(f64::is_finite);
    let has_queries = fit_as_bias(graph, term, scores);
    let (term, is_finite) = match graph.nodes[root.0].inputs[..] {
        [_, a, b] => {
            let (keeps, fill) = if a? == scores { (true, b?) } else { (false, a?) };
            graph[fill].float.filter(|&fill| fill <= SWAMPING)?;
            (Term::Filled { condition: term, keeps, fill }, is_finite(Some(fill)))
        }
        _ => {
            let choices = graph.nodes[term.0].inputs.iter().skip(1).copied();
            (Term::Added(term), graph.opcode(term) == "Where" && { choices }.all(is_finite))
        }
    };
    let padding = padding_mask(graph, term, scores);
    let is_finite = padding.map_or(is_finite, |it| it.padding.is_finite());
    Some(Adjustment { term, padding, has_queries, is_finite })
}

/// What `term` adds to `scores`, if that is 0 for each token and one number for all padding.
fn padding_mask(graph: &Graph, term: Term, scores: Value) -> Option<Mask> {
    let (Term::Added(mask) | Term::Filled { condition: mask, .. }) = term;
    let (found, [batch, _, _, length]) = (graph[mask].mask?, graph[scores].dims()?) else {
        return None;
    };
    let added = |element: f64| match term {
        Term::Added(_) => Some(element),
        Term::Filled { keeps, .. } if keeps == (element != 0.0) => Some(0.0),
        Term::Filled { fill, .. } => graph[fill].float,
    };
    let (token, padding) = (added(found.token)?, added(found.padding)?);
    let fits =
        graph[mask].rank()? == 4 && graph[found.source].dims()? == [batch.clone(), length.clone()];
    (fits && token == 0.0 && padding < 0.0).then_some(Mask { token, padding, ..found })
}

/// The fused operations broadcast a bias over the batch and the heads, and need to know that they may.
fn fit_as_bias(graph: &Graph, bias: Value, scores: Value) -> Option<bool> {
    let ([b, h, q, k], [batch, heads, queries, keys]) =
        (graph[bias].dims()?, graph[scores].dims()?)
    else {
        return None;
    };
    let broadcasts = [(b, batch), (h, heads)].iter().all(|(own, full)| own == full || own.is(1));
    (broadcasts && graph.symbols.agrees(keys, k)).then(|| graph.symbols.agrees(queries, q))
}

/// The adjustments of one attention, as the inputs of a fused operation.
pub struct Masking {
    padding: Option<Mask>,
    /// In the order in which the model applies them.
    bias: Vec<Adjustment>,
    is_finite: bool,
}

impl Masking {
    /// `is_square` says whether there are as many queries as keys.
    pub fn new(steps: [Option<&Adjustment>; 2], is_square: bool) -> Option<Self> {
        let mut bias: Vec<_> = steps.into_iter().flatten().copied().collect();
        // The sum of two may overflow.
        let is_finite = bias.len() < 2 && bias.iter().all(|it| it.is_finite);
        // The operation adds its mask and its bias, so the second step must not replace the first.
        let only_adds = bias.iter().skip(1).all(|it| matches!(it.term, Term::Added(_)));
        let mask = bias.iter().position(|it| only_adds && it.padding.is_some());
        let padding = mask.and_then(|index| bias.remove(index).padding);
        let masking = Self { padding, bias, is_finite };
        let fits = masking.bias.iter().all(|it| it.has_queries.is_some());
        (fits && (is_square || !masking.lacks_queries())).then_some(masking)
    }

    /// Whether it is sure to leave finite scores finite.
    pub fn is_finite(&self) -> bool {
        self.is_finite
    }

    /// What the mask adds to the scores of padding.
    pub fn padding(&self) -> Option<f32> {
        self.padding.map(|it| it.padding as f32)
    }

    pub fn mask(&self, patch: &mut Patch<Graph>) -> Option<Value> {
        self.padding.map(|it| build!(patch, (Cast{to: INT32} it.source)))
    }

    /// What the other steps make of scores that are all 0.
    pub fn bias(&self, patch: &mut Patch<Graph>) -> Option<Value> {
        let bias = self.bias.iter().fold(None, |sum, it| Some(it.term.apply(sum, patch)))?;
        if !self.lacks_queries() {
            return Some(bias);
        }
        // The fused operations do not repeat it for each query.
        let value = Tensor::of_integers(&[3, 3]);
        Some(build!(patch, (Expand bias (Gather (Shape bias) Constant{value}))))
    }

    fn lacks_queries(&self) -> bool {
        !self.bias.is_empty() && self.bias.iter().all(|it| it.has_queries != Some(true))
    }
}

impl Term {
    fn apply(self, scores: Option<Value>, patch: &mut Patch<Graph>) -> Value {
        match self {
            Self::Added(term) => scores.map_or(term, |scores| build!(patch, (Add scores term))),
            Self::Filled { condition, keeps, fill } => {
                let value = Tensor::filled(FLOAT, 0.0, 1);
                let scores = scores.unwrap_or_else(|| build!(patch, Constant { value }));
                let (a, b) = if keeps { (scores, fill) } else { (fill, scores) };
                build!(patch, (Where condition a b))
            }
        }
    }
}
