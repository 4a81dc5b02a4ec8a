//! The peer that keeps a list of patterns for each root kind, and tries them in turn.

use shapes::{Op, Pattern};

use super::function::Plain;

/// Asks for `op` at an input of the node that an earlier test reached. The root counts as test 0.
struct Test {
    parent: u8,
    slot: u8,
    op: Op,
}

/// Each root kind's variants in order of preference, with their rules.
pub struct Lists(Vec<Vec<(u32, Vec<Test>)>>);

impl Lists {
    pub fn new(rules: &[Pattern]) -> Self {
        let list = |&op: &Op| {
            let rooted = (0..).zip(rules).filter(|(_, pattern)| pattern.op() == Some(op));
            let variants = rooted.flat_map(|(rule, pattern)| {
                pattern.variants().into_iter().map(move |variant| {
                    let mut tests = Vec::new();
                    add_tests(&variant, &mut tests);
                    (rule, tests)
                })
            });
            variants.collect()
        };
        Self(Op::ALL.iter().map(list).collect())
    }

    /// The sum, over `nodes`, of one more than the number of the rule that wins there.
    #[inline(never)]
    pub fn choose(&self, values: &[Plain], nodes: &[u32]) -> u64 {
        let choose = |&node: &u32| {
            let mut reached = [&values[node as usize]; 8];
            let mut variants = self.0[reached[0].op as usize].iter();
            let winner = variants.find(|(_, tests)| {
                tests.iter().zip(1..).all(|(test, number)| {
                    let input = reached[usize::from(test.parent)].inputs[usize::from(test.slot)];
                    reached[number] = &values[input as usize];
                    reached[number].op == test.op
                })
            });
            winner.map_or(0, |(rule, _)| u64::from(*rule) + 1)
        };
        nodes.iter().map(choose).sum()
    }
}

fn add_tests(pattern: &Pattern, tests: &mut Vec<Test>) {
    let parent = tests.len() as u8;
    for (slot, input) in (0..).zip(pattern.inputs()) {
        if let Some(op) = input.op() {
            tests.push(Test { parent, slot, op });
            add_tests(input, tests);
        }
    }
}
