//! The questions that a search asks about the nodes around its root, and their answers.
//!
//! A question speaks of values by *name*, their place in a window that fills as questions are
//! answered. The root is 0 and its first inputs follow. So a question means the same at any root.

use crate::program::{Def, Facts, Link};
use crate::rule::Edge;

pub(super) type Name = u8;

/// How many of its first edges a node adds to the window when it is seen.
pub(super) const INPUTS: usize = 4;

/// A longer trail is not learnt. This also keeps every name within its type.
pub(super) const MAX_QUESTIONS: usize = 60;

pub(super) const WINDOW: usize = 256 + INPUTS;

pub(super) type Window = [Def; WINDOW];

/// Names the first edges of a node from `at` on. `links` has [`INPUTS`] spare entries at its end.
#[inline]
pub(super) fn open(window: &mut Window, at: Name, links: &[Link], node: &Facts) {
    let first = node.links.0 as usize;
    let inputs = &links[first..first + INPUTS];
    let defs: [Def; INPUTS] = std::array::from_fn(|index| inputs[index].def);
    window[usize::from(at)..][..INPUTS].copy_from_slice(&defs);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    /// Its answer is a sight. Unless that is hidden, the node's first edges get names.
    Look(Name),
    Test(Test),
}

/// A question whose answer is [`NO`], [`YES`] or, from a guard, [`BINDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    /// If the node has this edge, its value gets a name.
    HasEdge(Name, Edge),
    IsSame(Name, Name),
    IsFurtherResult(Name),
    HasMirror(Name),
    Fields {
        rule: u32,
        position: u8,
        node: Name,
        swapped: bool,
    },
    Guard {
        rule: u32,
        swaps: u64,
        root: Name,
        consumer: Name,
    },
}

pub(super) const NO: u32 = 0;
pub(super) const YES: u32 = 1;
pub(super) const BINDS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Answer {
    pub question: Question,
    pub value: u32,
    /// The first name that was free when it was asked.
    pub fresh: Name,
}

#[derive(Debug)]
pub(super) struct Trail {
    pub window: Box<Window>,
    /// The first free name.
    pub fresh: Name,
    pub answers: Vec<Answer>,
    /// For each guard that was not recalled, the names of its positions and its consumer.
    pub guard_names: Vec<u32>,
}

impl Trail {
    pub fn new() -> Self {
        let window = Box::new([0; WINDOW]);
        Self { window, fresh: 0, answers: Vec::new(), guard_names: Vec::new() }
    }

    pub fn restart(&mut self) {
        self.fresh = 1 + INPUTS as Name;
        self.answers.clear();
        self.guard_names.clear();
    }

    pub fn find(&self, question: Question) -> Option<Answer> {
        self.answers.iter().find(|answer| answer.question == question).copied()
    }

    pub fn note(&mut self, question: Question, value: u32) -> Answer {
        let answer = Answer { question, value, fresh: self.fresh };
        self.answers.push(answer);
        self.fresh += match question {
            _ if value == NO => 0,
            Question::Look(_) => INPUTS as Name,
            Question::Test(Test::HasEdge(..)) => 1,
            Question::Test(_) => 0,
        };
        answer
    }
}
