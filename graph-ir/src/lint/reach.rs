//! Answers many questions of the form "does a path lead from this node to that one?".
//!
//! A table of all answers would need n² bits. Instead, 128 sources at a time send one bit each
//! along the edges, as far as the last node that they are asked about.

use crate::graph::WalkEvent;
use crate::{Graph, NodeId};

type Sources = u128;

/// The dependency edges, between places in program order.
pub struct Paths {
    places: Vec<usize>,
    /// The places that place `p` depends on are `earlier[starts[p]..starts[p + 1]]`.
    starts: Vec<usize>,
    earlier: Vec<usize>,
}

impl Paths {
    pub fn new(graph: &Graph) -> Self {
        let (mut places, mut starts, mut earlier) =
            (vec![usize::MAX; graph.id_bound()], vec![0], Vec::new());
        for step in graph.walk(graph.root()) {
            let WalkEvent::EndNode(node) = step else { continue };
            // An edge that points ahead is the verifier's to report.
            let dependencies = graph.dependencies(node).map(|node| places[node.index()]);
            earlier.extend(dependencies.filter(|&place| place != usize::MAX));
            places[node.index()] = starts.len() - 1;
            starts.push(earlier.len());
        }
        Self { places, starts, earlier }
    }

    /// For each pair of nodes in program order: whether a path leads from the first to the second.
    pub fn connect(&self, pairs: impl Iterator<Item = (NodeId, NodeId)>) -> Vec<bool> {
        let place = |node: NodeId| self.places[node.index()];
        let mut questions: Vec<_> =
            pairs.enumerate().map(|(i, (a, b))| (place(a), place(b), i)).collect();
        questions.sort_unstable();
        let by_source: Vec<_> = questions.chunk_by(|a, b| a.0 == b.0).collect();
        let (mut answers, mut reached) = (vec![false; questions.len()], Vec::new());
        for batch in by_source.chunks(Sources::BITS as usize) {
            let first = batch[0][0].0;
            let last =
                batch.iter().copied().flatten().map(|question| question.1).max().unwrap_or(first);
            reached.clear();
            reached.resize(last + 1 - first, 0);
            for (bit, questions) in batch.iter().enumerate() {
                reached[questions[0].0 - first] = 1 << bit;
            }
            self.spread(first, &mut reached);
            for (bit, questions) in batch.iter().enumerate() {
                for &(_, target, index) in *questions {
                    answers[index] = reached[target - first] >> bit & 1 == 1;
                }
            }
        }
        answers
    }

    /// `reached` covers the places from `first` on.
    fn spread(&self, first: usize, reached: &mut [Sources]) {
        for place in first..first + reached.len() {
            for &earlier in &self.earlier[self.starts[place]..self.starts[place + 1]] {
                if earlier >= first {
                    reached[place - first] |= reached[earlier - first];
                }
            }
        }
    }
}
