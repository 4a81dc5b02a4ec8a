//! Cuts a function body into basic blocks, and leaves out what cannot be reached.
//!
//! Blocks keep the order of the source, so only the jumps to a loop's head go backwards.

use std::ops::Range;

use wasmparser::{BlockType, Operator, OperatorsReader, ValType};

use crate::error::Error;
use crate::module::Module;

/// An index into [`Flow::labels`].
pub type LabelId = usize;

pub enum Action<'a> {
    /// Anything but control flow.
    Operator(Operator<'a>),
    /// A `block`, `loop` or `if` starts, with this many parameters on the operand stack.
    Open { construct: LabelId, params: usize },
}

pub enum Exit {
    Jump(LabelId),
    /// To the first if the top of the stack is not zero.
    Branch(LabelId, LabelId),
    /// The cases, and the default.
    Switch(Vec<LabelId>, LabelId),
    Return,
    Unreachable,
}

#[derive(Default)]
pub struct Label {
    /// A jump here unwinds the operand stack to the start of this construct, if there is one...
    pub construct: Option<LabelId>,
    /// ...but for values of these types from its top.
    pub types: Vec<ValType>,
    /// The blocks that jump here, in order.
    pub sources: Vec<usize>,
    /// The block that it starts.
    pub block: usize,
    /// The step after the end of the loop that it heads.
    pub loop_end: Option<usize>,
}

pub struct Block {
    pub label: LabelId,
    pub steps: Range<usize>,
    pub exit: Exit,
}

#[derive(Default)]
pub struct Flow<'a> {
    pub steps: Vec<Action<'a>>,
    pub blocks: Vec<Block>,
    pub labels: Vec<Label>,
}

/// An open `block`, `loop` or `if`.
struct Construct {
    /// Where a branch to it goes. The label also names the construct.
    target: LabelId,
    is_loop: bool,
    /// The block that tests an `if` whose `else` has not come, and the parameters of the `if`.
    test: Option<(usize, Vec<ValType>)>,
}

struct Cutter<'a> {
    module: &'a Module,
    flow: Flow<'a>,
    open: Vec<Construct>,
    /// The label and first step of the unfinished block. None in unreachable code.
    current: Option<(LabelId, usize)>,
    /// How many open constructs began in unreachable code.
    skipped: usize,
}

impl<'a> Flow<'a> {
    pub fn new(
        module: &'a Module,
        results: &[ValType],
        operators: OperatorsReader<'a>,
    ) -> Result<Self, Error> {
        let mut cutter =
            Cutter { module, flow: Flow::default(), open: Vec::new(), current: None, skipped: 0 };
        let entry = cutter.label(None, Vec::new());
        cutter.begin(entry);
        cutter.open(0, results.to_vec(), false);
        for operator in operators {
            cutter.operator(operator?)?;
        }
        cutter.finish(Exit::Return);
        Ok(cutter.flow)
    }

    pub fn label_of(&self, block: usize) -> &Label {
        &self.labels[self.blocks[block].label]
    }
}

impl<'a> Cutter<'a> {
    fn operator(&mut self, operator: Operator<'a>) -> Result<(), Error> {
        let reachable = self.current.is_some();
        match operator {
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } if !reachable => {
                self.skipped += 1
            }
            Operator::End if self.skipped > 0 => self.skipped -= 1,
            Operator::End => self.end(),
            Operator::Else if self.skipped == 0 => self.otherwise(),
            _ if !reachable => {}
            Operator::Block { blockty } => {
                let (params, results) = self.types(blockty);
                self.open(params.len(), results, false);
            }
            Operator::Loop { blockty } => {
                let (params, _) = self.types(blockty);
                let head = self.open(params.len(), params, true);
                self.finish(Exit::Jump(head));
                self.begin(head);
            }
            Operator::If { blockty } => self.open_if(blockty),
            Operator::Br { relative_depth } => self.finish(Exit::Jump(self.target(relative_depth))),
            Operator::BrIf { relative_depth } => {
                let next = self.label(None, Vec::new());
                self.finish(Exit::Branch(self.target(relative_depth), next));
                self.begin(next);
            }
            Operator::BrTable { targets } => {
                let cases = targets.targets().map(|depth| depth.map(|depth| self.target(depth)));
                self.finish(Exit::Switch(
                    cases.collect::<Result<_, _>>()?,
                    self.target(targets.default()),
                ));
            }
            Operator::Return => self.finish(Exit::Return),
            Operator::Unreachable => self.finish(Exit::Unreachable),
            operator => self.flow.steps.push(Action::Operator(operator)),
        }
        Ok(())
    }

    /// A construct's parameters and results.
    fn types(&self, ty: BlockType) -> (Vec<ValType>, Vec<ValType>) {
        match ty {
            BlockType::Empty => (Vec::new(), Vec::new()),
            BlockType::Type(result) => (Vec::new(), vec![result]),
            BlockType::FuncType(index) => {
                let ty = &self.module.types[index as usize];
                (ty.params().to_vec(), ty.results().to_vec())
            }
        }
    }

    fn label(&mut self, construct: Option<LabelId>, types: Vec<ValType>) -> LabelId {
        self.flow.labels.push(Label { construct, types, ..Label::default() });
        self.flow.labels.len() - 1
    }

    fn target(&self, depth: u32) -> LabelId {
        self.open[self.open.len() - 1 - depth as usize].target
    }

    fn open(&mut self, params: usize, carried: Vec<ValType>, is_loop: bool) -> LabelId {
        let target = self.label(Some(self.flow.labels.len()), carried);
        self.flow.steps.push(Action::Open { construct: target, params });
        self.open.push(Construct { target, is_loop, test: None });
        target
    }

    /// Until an `else` comes, a false condition leads to the end.
    fn open_if(&mut self, ty: BlockType) {
        let (params, results) = self.types(ty);
        let end = self.open(params.len() + 1, results, false);
        let then = self.label(None, Vec::new());
        let depth = self.open.len() - 1;
        self.open[depth].test = Some((self.flow.blocks.len(), params));
        self.finish(Exit::Branch(then, end));
        self.begin(then);
    }

    fn otherwise(&mut self) {
        let end = self.target(0);
        let Some((test, params)) = self.open.last_mut().and_then(|construct| construct.test.take())
        else {
            return;
        };
        self.finish(Exit::Jump(end));
        let otherwise = self.label(Some(end), params);
        if let Exit::Branch(_, on_false) = &mut self.flow.blocks[test].exit {
            *on_false = otherwise;
        }
        self.flow.labels[end].sources.retain(|&source| source != test);
        self.flow.labels[otherwise].sources.push(test);
        self.begin(otherwise);
    }

    fn end(&mut self) {
        let Some(Construct { target, is_loop, .. }) = self.open.pop() else { return };
        if is_loop {
            self.flow.labels[target].loop_end = Some(self.flow.steps.len());
        } else if !self.flow.labels[target].sources.is_empty() {
            self.finish(Exit::Jump(target));
            self.begin(target);
        }
    }

    fn begin(&mut self, label: LabelId) {
        self.flow.labels[label].block = self.flow.blocks.len();
        self.current = Some((label, self.flow.steps.len()));
    }

    fn finish(&mut self, exit: Exit) {
        let Some((label, first)) = self.current.take() else { return };
        let block = self.flow.blocks.len();
        let targets = match &exit {
            Exit::Jump(target) => vec![*target],
            Exit::Branch(taken, other) => vec![*taken, *other],
            Exit::Switch(cases, default) => [cases, &[*default][..]].concat(),
            Exit::Return | Exit::Unreachable => Vec::new(),
        };
        for target in targets {
            let sources = &mut self.flow.labels[target].sources;
            if sources.last() != Some(&block) {
                sources.push(block);
            }
        }
        self.flow.blocks.push(Block { label, steps: first..self.flow.steps.len(), exit });
    }
}
