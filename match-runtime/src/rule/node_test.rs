//! What the matcher does at each typed position of a pattern.

use super::pattern::{Edge, Step};

/// A slot that no position has, for an input that the pattern does not match.
pub(crate) const SPARE_SLOT: u8 = u8::MAX;

/// The bits of [`NodeTest::ways`].
pub(crate) mod way {
    pub const AS_WRITTEN: u8 = 1;
    pub const COMMUTED: u8 = 2;
    pub const MIRRORED: u8 = 4;
}

/// Tests the value in one slot, and fills the slots of its inputs. A slot is a position's number.
#[derive(Debug)]
pub(crate) struct NodeTest {
    pub slot: u8,
    pub parent: u8,
    /// The slots of its first two edges, where those are single inputs.
    pub fills: [u8; 2],
    /// Its bit among the swaps, or 0.
    pub swap: u64,
    /// By class number, the ways in which a node of that class matches.
    ways: Box<[u8]>,
    /// What few patterns ask for.
    pub rare: Option<Box<RareTests>>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct RareTests {
    pub result: u8,
    /// The address of its field patterns, if it has any.
    pub fields: Option<usize>,
    /// The slots that `fills` leaves out, each with its edge and whether it may be a hole.
    pub elements: Vec<(u8, Edge, bool)>,
    /// Where each list of a fixed length ends.
    pub ends: Vec<Edge>,
    /// The pairs of slots with one name, of which this test fills the later.
    pub repeats: Vec<(u8, u8)>,
    /// The same where the name stands for different results of one node: each slot with its result.
    pub siblings: Vec<[(u8, u8); 2]>,
    /// The slots of the inner nodes of a grouping, each with that of its parent. A pattern's last
    /// test has them all, since comparing data is dear.
    pub regrouped: Vec<(u8, u8)>,
}

impl NodeTest {
    /// The tests of a pattern, in preorder.
    pub(super) fn all(steps: &[Step]) -> Vec<Self> {
        let typed = (0..steps.len()).filter(|&position| steps[position].is_typed());
        typed.map(|position| Self::new(steps, position)).collect()
    }

    fn new(steps: &[Step], position: usize) -> Self {
        let step = &steps[position];
        let mut fills = [SPARE_SLOT; 2];
        let mut rare = RareTests {
            result: step.position.result,
            fields: (!step.position.fields.is_empty()).then_some(step.address),
            ends: step.ends.clone(),
            ..RareTests::default()
        };
        let is_last = !steps[position + 1..].iter().any(Step::is_typed);
        for (slot, child) in (0..).zip(steps).skip(1) {
            if is_last && child.is_regrouped {
                rare.regrouped.push((slot, child.parent as u8));
            }
            if let Some(first) = child.position.same_as {
                if child.parent.max(steps[usize::from(first)].parent) == position {
                    match [first, slot].map(|slot| (slot, result_at(steps, slot))) {
                        [(_, a), (_, b)] if a == b => rare.repeats.push((first, slot)),
                        results => rare.siblings.push(results),
                    }
                }
            }
            if child.parent != position || child.position.rest || child.is_root() {
                continue;
            }
            let leading = step.classes[0].edges().iter().take(2).take_while(|edge| !edge.is_list());
            if (child.edge.slot as usize) < leading.count() {
                fills[child.edge.slot as usize] = slot;
            } else {
                let is_wildcard = !child.is_typed() && child.position.name.is_empty();
                rare.elements.push((slot, child.edge, is_wildcard));
            }
        }
        Self {
            slot: position as u8,
            parent: step.parent as u8,
            fills,
            swap: step.swap,
            ways: ways(step),
            rare: (rare != RareTests::default()).then(|| Box::new(rare)),
        }
    }

    #[inline]
    pub fn ways(&self, class: u32) -> u8 {
        self.ways.get(class as usize).copied().unwrap_or(0)
    }

    /// Which result of the node the slot must hold.
    #[inline]
    pub fn result(&self) -> u8 {
        self.rare.as_ref().map_or(0, |rare| rare.result)
    }
}

/// The result that a slot holds. A bare name stands for that of its first position with a type.
fn result_at(steps: &[Step], slot: u8) -> u8 {
    let first = |at: u8| steps[usize::from(at)].position.same_as.unwrap_or(at);
    let aliases = (0..steps.len() as u8).filter(|&at| first(at) == first(slot));
    let mut steps = [slot].into_iter().chain(aliases).map(|at| &steps[usize::from(at)]);
    steps.find(|step| step.is_typed()).map_or(0, |step| step.position.result)
}

fn ways(step: &Step) -> Box<[u8]> {
    let last = step.classes.iter().map(|class| class.assign_number()).max().unwrap_or(0);
    let mut ways = vec![0; last + 1];
    for class in &step.classes {
        let swapped = match (class.is_commutative(), class.is_mirrored()) {
            (true, _) if step.position.asymmetric => way::COMMUTED,
            (false, true) => way::MIRRORED,
            _ => 0,
        };
        ways[class.number()] = way::AS_WRITTEN | swapped;
    }
    ways.into()
}
