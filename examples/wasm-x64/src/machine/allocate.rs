//! Register allocation, by regalloc2.

use itertools::Itertools;
use regalloc2::checker::Checker;
use regalloc2::{
    self as ra, Allocation, Edit, InstOrEdit, InstRange, MachineEnv, Operand, OperandKind,
    OperandPos, PRegSet, RegClass, VReg,
};

use super::constraints::{self, Visitor, set};
use super::edges;
use crate::error::Error;
use crate::x64::{Arg, Class, Function, Inst, Name, Place, Reg, Size, abi};

/// Replaces virtual registers and block parameters by physical registers, moves and spills.
/// With `check`, regalloc2 validates its input and its checker proves its output.
pub fn allocate(function: &mut Function, check: bool) -> Result<(), Error> {
    let added = edges::split(function);
    let problem = Problem::new(function);
    let machine = machine();
    let options = ra::RegallocOptions { validate_ssa: check, ..Default::default() };
    let output =
        ra::run(&problem, &machine, &options).map_err(|error| Error::Codegen(error.to_string()))?;
    if check {
        let mut checker = Checker::new(&problem, &machine);
        checker.prepare(&output);
        checker.run().map_err(|errors| Error::Codegen(format!("{errors:?}")))?;
    }
    apply(function, &problem, &output);
    edges::rejoin(function, &added);
    Ok(())
}

fn machine() -> MachineEnv {
    let none = PRegSet::empty();
    MachineEnv {
        preferred_regs_by_class: [
            set(RegClass::Int, abi::CALLER_SAVED),
            set(RegClass::Float, 0..16),
            none,
        ],
        non_preferred_regs_by_class: [set(RegClass::Int, abi::CALLEE_SAVED), none, none],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn apply(function: &mut Function, problem: &Problem, output: &ra::Output) {
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let mut selected = std::mem::take(block).insts.into_iter();
        for item in output.block_insts_and_edits(problem, ra::Block::new(index)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    block.insts.push(Inst::copy(location(to), location(from)));
                }
                InstOrEdit::Inst(ENTRY) => {}
                InstOrEdit::Inst(id) => {
                    block
                        .insts
                        .extend(selected.next().map(|inst| assigned(inst, output.inst_allocs(id))));
                }
            }
        }
    }
}

fn assigned(mut inst: Inst, allocations: &[Allocation]) -> Inst {
    let mut allocations = allocations.iter();
    Visitor(|reg: &mut Reg, _, _| {
        if let Some(physical) = allocations.next().and_then(|allocation| allocation.as_reg()) {
            reg.name = Name::Physical(physical.hw_enc() as u8);
        }
    })
    .inst(&mut inst);
    inst
}

fn location(allocation: Allocation) -> Arg {
    match allocation.as_reg() {
        Some(reg) => {
            let class = if reg.class() == RegClass::Int { Class::Int } else { Class::Float };
            Reg::physical(class, reg.hw_enc() as u8).into()
        }
        None => Place::Spill(allocation.index() as u32).sized(Size::Qword).into(),
    }
}

fn virtual_register(reg: &Reg) -> VReg {
    match reg.name {
        Name::Virtual(index) => VReg::new(index as usize, constraints::class(reg.class)),
        Name::Physical(_) => VReg::invalid(),
    }
}

/// Stands before the function's own instructions, and defines its arguments.
const ENTRY: ra::Inst = ra::Inst(0);

/// A function as regalloc2 wants to see it.
#[derive(Default)]
struct Problem {
    blocks: Vec<BlockFacts>,
    insts: Vec<InstFacts>,
    operands: Vec<Operand>,
    registers: usize,
}

#[derive(Clone, Default)]
struct BlockFacts {
    insts: std::ops::Range<usize>,
    params: Vec<VReg>,
    /// What it passes if it ends in a jump. After edge splitting nothing else passes any.
    args: Vec<VReg>,
    predecessors: Vec<ra::Block>,
    successors: Vec<ra::Block>,
}

struct InstFacts {
    operands: std::ops::Range<usize>,
    clobbers: PRegSet,
    branches: bool,
    leaves: bool,
}

impl Problem {
    fn new(function: &mut Function) -> Self {
        let mut problem = Self {
            blocks: vec![BlockFacts::default(); function.blocks.len()],
            registers: function.registers as usize,
            ..Self::default()
        };
        for (index, block) in function.blocks.iter_mut().enumerate() {
            let first = problem.insts.len();
            if index == 0 {
                problem.visitor().passed(&mut block.params, OperandKind::Def);
                problem.finish_inst(None);
            } else {
                problem.blocks[index].params = block.params.iter().map(virtual_register).collect();
            }
            for inst in &mut block.insts {
                problem.visitor().inst(inst);
                problem.finish_inst(Some(inst));
            }
            problem.blocks[index].insts = first..problem.insts.len();
            if let Some(Inst::Jump(edge)) = block.insts.last() {
                problem.blocks[index].args = edge.args.iter().map(virtual_register).collect();
            }
            for target in edges::targets(block).into_iter().map(|target| *target).unique() {
                problem.blocks[index].successors.push(ra::Block::new(target));
                problem.blocks[target].predecessors.push(ra::Block::new(index));
            }
        }
        problem
    }

    fn visitor(&mut self) -> Visitor<impl FnMut(&mut Reg, OperandKind, ra::OperandConstraint)> {
        Visitor(|reg: &mut Reg, kind, constraint| {
            let position =
                if kind == OperandKind::Use { OperandPos::Early } else { OperandPos::Late };
            self.operands.push(Operand::new(virtual_register(reg), constraint, kind, position));
        })
    }

    fn finish_inst(&mut self, inst: Option<&Inst>) {
        let first = self.insts.last().map_or(0, |previous| previous.operands.end);
        self.insts.push(InstFacts {
            operands: first..self.operands.len(),
            clobbers: inst.map(constraints::clobbers).unwrap_or_default(),
            branches: matches!(inst, Some(Inst::Jump(_) | Inst::Branch(..) | Inst::Switch { .. })),
            leaves: matches!(inst, Some(Inst::Return(_) | Inst::Trap(_))),
        });
    }
}

impl ra::Function for Problem {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(ra::Inst::new(insts.start), ra::Inst::new(insts.end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].leaves
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        self.insts[inst.index()].branches
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        self.insts[inst.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
