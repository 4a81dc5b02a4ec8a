//! The tags of each node and of its first two inputs, so that most matches are decided by reading
//! one small entry of a dense array.

use match_runtime::Tag;

use super::{Graph, Record};
use crate::NodeId;

#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub tag: Tag,
    /// The first edge of each of the first slots.
    pub inputs: [NodeId; 2],
    pub input_tags: [Tag; 2],
}

impl Outline {
    pub const VACANT: Self =
        Self { tag: Tag::NONE, inputs: [NodeId::INVALID; 2], input_tags: [Tag::NONE; 2] };
}

impl Graph {
    /// The matcher also asks about inputs that are absent.
    #[inline]
    pub(super) fn outline(&self, id: NodeId) -> &Outline {
        self.outlines.get(id.index()).unwrap_or(&Outline::VACANT)
    }

    /// Follows a change of what `id` names. It may have users before its definition, or after.
    pub(super) fn retag(&mut self, id: NodeId, tag: Tag) {
        self.outlines[id.index()].tag = tag;
        self.outline_inputs(id);
        let mut next = self.first_use(id);
        while let Some(index) = next {
            self.outline_inputs(self.uses[index as usize].user);
            next = self.next_use(index);
        }
    }

    /// Follows a change of the inputs in the record of `node`.
    pub(super) fn outline_inputs(&mut self, node: NodeId) {
        if let Some(&Record { inputs: [x, y, ..], .. }) = self.records.get(node.index()) {
            let input_tags = [x, y].map(|id| self.outline(id).tag);
            let outline = &mut self.outlines[node.index()];
            (outline.inputs, outline.input_tags) = ([x, y], input_tags);
        }
    }
}
