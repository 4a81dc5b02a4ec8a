//! Gathers the incoming values of the phis by control-flow edge, for lowering.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Analysis, Def, EdgeKind, IrError, Place, flag};
use crate::ir::{Ir, Mark};
use crate::node::Node;

/// The moves on the way from one block to another.
#[derive(Debug)]
pub(crate) struct PhiEdge {
    pub from: usize,
    pub to: usize,
    /// Each phi with its incoming value, in program order.
    pub moves: Vec<(Place, Def)>,
}

#[derive(Clone, Copy)]
struct Block {
    number: usize,
    start: Place,
    end: Place,
    /// The index of the mark that ends it.
    end_mark: usize,
}

/// By region and number. A region goes by the index of its first mark.
type Blocks = FxHashMap<(usize, usize), Block>;

/// A live phi, with its region and the number of its block.
struct Phi {
    place: Place,
    region: usize,
    block: Option<usize>,
}

impl<Id: Copy + Eq> Analysis<Id> {
    /// Adds a mark for each live phi and for each edge that has moves.
    #[cold]
    pub(super) fn mark_phis(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        let (blocks, phis) = self.find_blocks();
        let mut edges = BTreeMap::<(Place, usize, usize), (Block, Vec<(Place, Def)>)>::new();
        // Each new mark with its place, and the old mark that it precedes if that is at the place.
        let mut marks = Vec::new();
        for Phi { place: phi, region, block: to } in phis {
            marks.push((phi as usize, usize::MAX, Mark::Phi));
            for (index, value) in self.edges_of_kind(phi, EdgeKind::Late).enumerate() {
                let id = self.id(phi);
                let from = graph.predecessor(id, index).and_then(|it| blocks.get(&(region, it)));
                let (&from, to) = from.zip(to).ok_or(IrError::NoPredecessor { phi: id, index })?;
                let moves =
                    &mut edges.entry((from.start, from.number, to)).or_insert((from, Vec::new())).1;
                let (incoming, block) = (self.id(value), from.number);
                if self.place(value) >= from.end {
                    return Err(IrError::NotAvailable { phi: id, value: incoming, block });
                } else if moves.last().is_some_and(|&last| last.0 == phi && last.1 != value) {
                    return Err(IrError::TwoIncomingValues { phi: id, block });
                }
                moves.extend((moves.last() != Some(&(phi, value))).then_some((phi, value)));
            }
        }
        for ((.., to), (from, moves)) in edges {
            let ends_block = |&last: &Place| {
                let is_terminator =
                    graph.node(self.id(last)).is_some_and(|it| it.class().is_terminator());
                is_terminator
                    && last >= from.start
                    && moves.iter().all(|it| self.place(it.1) != last)
            };
            let mark = Mark::PhiMoves(self.phi_edges.len());
            let place = match from.end.checked_sub(1).filter(ends_block) {
                Some(terminator) => (terminator, usize::MAX),
                None => (from.end, from.end_mark),
            };
            marks.push((place.0 as usize, place.1, mark));
            self.phi_edges.push(PhiEdge { from: from.number, to, moves });
        }
        marks.extend(
            self.outline.marks.iter().enumerate().map(|(index, &(at, mark))| (at, index, mark)),
        );
        marks.sort_by_key(|&(at, index, _)| (at, index));
        self.outline.marks = marks.into_iter().map(|(at, _, mark)| (at, mark)).collect();
        Ok(())
    }

    fn find_blocks(&self) -> (Blocks, Vec<Phi>) {
        let (mut blocks, mut phis, mut start) = (Blocks::default(), Vec::new(), 0);
        // Each open region with its open block.
        let mut open: Vec<(usize, Option<Block>)> = vec![(usize::MAX, None)];
        let last = (self.scheduled as usize, Mark::EndRegion(0, 0));
        for (index, &(at, mark)) in self.outline.marks.iter().chain([&last]).enumerate() {
            let (end, Some((region, current))) = (at as Place, open.last_mut()) else { break };
            let is_phi = |&it: &Place| self.at(it).is(flag::PHI) && self.at(it).is(flag::LIVE);
            let phi = |place| Phi { place, region: *region, block: current.map(|it| it.number) };
            phis.extend((start..end).filter(is_phi).map(phi));
            start = end;
            if matches!(mark, Mark::Block(_) | Mark::EndRegion(..)) {
                let ended = current.take().map(|it| Block { end, end_mark: index, ..it });
                blocks.extend(ended.map(|it| ((*region, it.number), it)));
            }
            match mark {
                Mark::Block(number) => *current = Some(Block { number, start, end, end_mark: 0 }),
                Mark::BeginRegion(_) => open.push((index, None)),
                Mark::EndRegion(..) => drop(open.pop()),
                _ => {}
            }
        }
        (blocks, phis)
    }
}
