//! Makes a Cranelift function matchable. It keeps no table of its own.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Function, Inst, MemFlagsData, TrapCode, ValueDef};
use cranelift_codegen::traversals::Dfs;
use match_runtime::{Effect, Ir, Schedule};

use crate::decode;
use crate::nodes::{Id, View};

/// A function that has passed Cranelift's verifier.
///
/// Rust lets no third crate implement `Ir` for `Function` itself.
#[derive(Clone, Copy)]
pub struct Clif<'f>(pub &'f Function);

impl Clif<'_> {
    /// The id of an instruction.
    pub fn id(self, inst: Inst) -> Id {
        self.0.dfg.inst_results(inst).first().map_or(Id::Inst(inst), |&first| Id::Value(first))
    }

    /// The instruction that `id` belongs to, and which of its results `id` is.
    pub fn definition(self, id: Id) -> Option<(Inst, usize)> {
        let dfg = &self.0.dfg;
        match id {
            Id::Inst(inst) => dfg.inst_is_valid(inst).then_some((inst, 0)),
            Id::Value(value) => match dfg.value_is_valid(value).then(|| dfg.value_def(value))? {
                ValueDef::Result(inst, number) => Some((inst, number)),
                _ => None,
            },
        }
    }
}

/// Whether a load with these flags must stay in order with the other loads.
///
/// `readonly` and alias regions only allow more, and a misaligned `aligned` access is undefined.
fn keeps_its_place(flags: MemFlagsData) -> bool {
    match flags.trap_code() {
        // `notrap` holds only where the load stands: an earlier load's trap may be its bounds check.
        None => !flags.can_move(),
        // Loads that pass each other must trap alike. Which of them trapped is not reported here;
        // a back end that reports it must keep these in place too.
        Some(code) => code != TrapCode::HEAP_OUT_OF_BOUNDS,
    }
}

impl Ir for Clif<'_> {
    type Id = Id;
    type Node<'a>
        = View<'a>
    where
        Self: 'a;

    fn index(&self, id: Id) -> usize {
        match id {
            Id::Value(value) => value.index(),
            Id::Inst(inst) => self.0.dfg.num_values() + inst.index(),
        }
    }

    fn node(&self, id: Id) -> Option<View<'_>> {
        let (inst, number) = self.definition(id)?;
        (number == 0).then(|| decode::view(&self.0.dfg, inst))
    }

    /// The layout may put a use before its definition. Reverse post-order never does.
    fn schedule(&self, schedule: &mut Schedule<Id>) {
        let (dfg, layout) = (&self.0.dfg, &self.0.layout);
        for block in Vec::from_iter(Dfs::new().post_order_iter(self.0)).into_iter().rev() {
            schedule.block(block.index());
            schedule.parameters(dfg.block_params(block).iter().copied().map(Id::Value));
            schedule.nodes(layout.block_insts(block).map(|inst| self.id(inst)));
        }
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        let (inst, number) = self.definition(id)?;
        (number > 0).then(|| (self.id(inst), number))
    }

    fn effect(&self, node: Id) -> Effect {
        let Some((inst, _)) = self.definition(node) else { return Effect::Pure };
        let (dfg, data) = (&self.0.dfg, &self.0.dfg.insts[inst]);
        let opcode = data.opcode();
        if (opcode.can_load() && data.memflags_data(dfg).is_some_and(keeps_its_place))
            || opcode.can_trap()
            || opcode.can_store()
            || opcode.is_call()
            || opcode.is_terminator()
            || opcode.other_side_effects()
        {
            Effect::Writes
        } else if opcode.can_load() {
            Effect::Reads
        } else {
            Effect::Pure
        }
    }

    fn resolve(&self, id: Id) -> Id {
        match id {
            Id::Value(value) if self.0.dfg.value_is_valid(value) => {
                Id::Value(self.0.dfg.resolve_aliases(value))
            }
            _ => id,
        }
    }
}
