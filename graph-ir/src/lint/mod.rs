//! The read/write lint: finds users of one buffer that nothing but program order keeps apart.

mod aliases;
mod reach;

use std::collections::BTreeMap;
use std::fmt;

use match_runtime::{Access, FieldKind};

use crate::{Graph, GraphError, Input, NodeId};
use aliases::{Aliases, stronger};
use reach::Paths;

/// Past this many users of a buffer in one block, not every pair is looked at.
const ALL_PAIRS_LIMIT: usize = 32;

/// Two users of a value, at least one of which overwrites it, that no path of edges orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The value that both inputs are, or are aliases of.
    pub value: NodeId,
    /// The input of the user that comes first in program order.
    pub first: Input,
    /// What that user does with it.
    pub first_access: Access,
    /// The input of the later user.
    pub second: Input,
    /// What that user does with it.
    pub second_access: Access,
}

impl Conflict {
    /// The arguments of the [`Graph::order`] that cures it, and keeps today's behaviour.
    pub fn cure(&self) -> (NodeId, NodeId) {
        (self.first.node, self.second.node)
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |Input { node, field, index, .. }, access| {
            let verb = if access == Access::InPlace { "overwritten" } else { "read" };
            match field.kind() {
                FieldKind::InputList => {
                    format!("{verb} by {node} (input `{}[{index}]`)", field.name())
                }
                _ => format!("{verb} by {node} (input `{}`)", field.name()),
            }
        };
        let first = describe(self.first, self.first_access);
        let second = describe(self.second, self.second_access);
        let (value, (from, to)) = (self.value, self.cure());
        write!(
            f,
            "{value} is {first} and {second}, in no fixed order: add an ordering edge from {from} to {to}"
        )
    }
}

impl Graph {
    /// Every pair of users in one block that conflict, by value and then in program order.
    ///
    /// For a value with more than 32 users in a block, it gives only the conflicts of each user
    /// with the nearest writer on either side, whose cures end all the others too.
    pub fn conflicts(&self) -> Vec<Conflict> {
        if !self.has_overwrites() {
            return Vec::new();
        }
        let mut suspects = Vec::new();
        for (value, users) in self.users_of_written_buffers() {
            let pair = |(a, b): (usize, usize)| {
                let ((first, first_access), (second, second_access)) = (users[a], users[b]);
                Conflict { value, first, first_access, second, second_access }
            };
            let writes: Vec<_> =
                users.iter().map(|&(_, access)| access == Access::InPlace).collect();
            suspects.extend(pairs_to_check(&writes).into_iter().map(pair));
        }
        let mut is_ordered =
            Paths::new(self).connect(suspects.iter().map(Conflict::cure)).into_iter();
        suspects.retain(|_| is_ordered.next() == Some(false));
        suspects
    }

    /// What a node does with each of its [`inputs`](Graph::inputs). For an input that becomes a
    /// parameter of the node's regions, that is the strongest thing that they do with it.
    pub fn accesses(&self, node: NodeId) -> Result<Vec<Access>, GraphError> {
        self.place_before(node)?;
        let mut accesses = vec![Access::Ignorable; self.inputs(node).len()];
        let touches = Aliases::new(self, self.walk_node(node)).touches;
        for (input, access) in touches.into_iter().filter(|(input, _)| input.node == node) {
            accesses[input.position] = access;
        }
        Ok(accesses)
    }

    /// The values that some node overwrites, under their own name or that of an alias.
    pub(crate) fn overwritten_values(&self) -> Vec<NodeId> {
        if !self.has_overwrites() {
            return Vec::new();
        }
        let mut aliases = Aliases::new(self, self.walk(self.root()));
        let is_written = aliases.written_buffers();
        let ids = (0..self.id_bound()).map(NodeId::from_index);
        ids.filter(|&id| is_written[aliases.buffer(id).index()] && self.use_count(id) > 0).collect()
    }

    /// For each buffer and block: the nodes that touch it, each with its strongest input.
    fn users_of_written_buffers(&self) -> impl Iterator<Item = (NodeId, Vec<(Input, Access)>)> {
        let mut aliases = Aliases::new(self, self.walk(self.root()));
        let is_written = aliases.written_buffers();
        let mut groups = BTreeMap::<_, Vec<(Input, Access)>>::new();
        for (input, access) in std::mem::take(&mut aliases.touches) {
            let buffer = aliases.buffer(input.value);
            // Control flow orders blocks, and puts a terminator after the rest of its own.
            let is_last = self.class(input.node).is_some_and(|class| class.is_terminator());
            if !is_written[buffer.index()] || is_last {
                continue;
            }
            let users = groups.entry((buffer, self.block_of(input.node))).or_default();
            match users.last_mut().filter(|(last, _)| last.node == input.node) {
                Some(last) if stronger(last.1, access) != last.1 => *last = (input, access),
                Some(_) => {}
                None => users.push((input, access)),
            }
        }
        groups.into_iter().map(|((buffer, _), users)| (buffer, users))
    }
}

/// The pairs of users that must be ordered, given which of them write.
fn pairs_to_check(writes: &[bool]) -> Vec<(usize, usize)> {
    let count = writes.len();
    if count <= ALL_PAIRS_LIMIT {
        let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        return pairs.filter(|&(a, b)| writes[a] || writes[b]).collect();
    }
    let (mut pairs, mut last_writer) = (Vec::new(), None);
    for (user, &is_writer) in writes.iter().enumerate() {
        if is_writer {
            pairs.extend((last_writer.unwrap_or(0)..user).map(|earlier| (earlier, user)));
            last_writer = Some(user);
        } else {
            pairs.extend(last_writer.map(|writer| (writer, user)));
        }
    }
    pairs.sort_unstable();
    pairs
}
