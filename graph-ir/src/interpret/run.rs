//! One run of a verified graph: control flow, memory and calls, without recursion.

use std::any::Any;

use super::evaluate::{evaluate, extend};
use super::{Interpreter, RunError};
use crate::nodes::*;
use crate::{BlockId, Graph, NodeId, RegionId, Value};

/// What happens next.
enum Flow {
    /// Binds a block's parameters, and goes to its first node.
    Enter(BlockId, Vec<Value>),
    Execute(NodeId),
    /// Binds a node's results, and goes to the node after it.
    Finish(NodeId, Vec<Value>),
    /// Hands a region's results to its owner.
    Leave(RegionId, Vec<Value>),
}

struct Run<'a, 'h> {
    machine: &'a mut Interpreter<'h>,
    graph: &'a Graph,
    values: Vec<Value>,
    /// The state of each loop whose condition is running.
    loop_states: Vec<Vec<Value>>,
}

pub fn run(
    machine: &mut Interpreter<'_>,
    graph: &Graph,
    arguments: &[Value],
) -> Result<Vec<Value>, RunError> {
    let (limit, mut steps) = (machine.step_limit, 0);
    let values = vec![Value::I32(0); graph.id_bound()];
    let mut run = Run { machine, graph, values, loop_states: Vec::new() };
    let mut flow = Flow::Enter(graph.entry(), arguments.to_vec());
    loop {
        flow = match flow {
            Flow::Enter(block, values) => {
                run.bind(graph.parameters(block).iter().copied(), values)?;
                run.go_on(Some(block), graph.nodes(block).next())
            }
            Flow::Execute(node) => run.execute(node)?,
            Flow::Finish(node, values) => {
                run.bind(graph.results_of(node), values)?;
                run.go_on(graph.block_of(node), graph.next(node))
            }
            Flow::Leave(region, values) => match graph.owner(region) {
                Some(owner) => run.resume(owner, region, values),
                None => return Ok(values),
            },
        };
        // A loop whose regions are empty executes no node, so entering a block counts too.
        steps += u64::from(matches!(flow, Flow::Execute(_) | Flow::Enter(..)));
        if steps > limit {
            return Err(RunError::StepLimit(limit));
        }
    }
}

impl Run<'_, '_> {
    fn read(&self, ids: impl IntoIterator<Item = NodeId>) -> Vec<Value> {
        ids.into_iter().map(|id| self.values[id.index()]).collect()
    }

    fn bits(&self, id: NodeId) -> u64 {
        self.values[id.index()].bits()
    }

    fn bind(
        &mut self,
        ids: impl Iterator<Item = NodeId> + Clone,
        values: Vec<Value>,
    ) -> Result<(), RunError> {
        let types = ids.clone().map(|id| self.graph.type_of(id));
        if !types.clone().eq(values.iter().map(|value| Some(value.ty()))) {
            return Err(RunError::WrongValues(types.collect()));
        }
        ids.zip(values).for_each(|(id, value)| self.values[id.index()] = value);
        Ok(())
    }

    fn go_on(&self, block: Option<BlockId>, next: Option<NodeId>) -> Flow {
        next.map(Flow::Execute).unwrap_or_else(|| {
            let region = block.and_then(|block| self.graph.region_of_block(block));
            let region = region.unwrap_or(self.graph.root());
            Flow::Leave(region, self.read(self.graph.region_results(region)))
        })
    }

    fn jump(&self, block: BlockId, args: &[NodeId]) -> Flow {
        Flow::Enter(block, self.read(args.iter().copied()))
    }

    fn enter(&self, region: RegionId, values: Vec<Value>) -> Flow {
        Flow::Enter(self.graph.blocks(region)[0], values)
    }

    fn test_loop(&mut self, node: &WhileNode, state: Vec<Value>) -> Flow {
        self.loop_states.push(state.clone());
        self.enter(node.condition, state)
    }

    fn resume(&mut self, owner: NodeId, region: RegionId, values: Vec<Value>) -> Flow {
        let Some(node) = self.graph.get::<WhileNode>(owner) else {
            return Flow::Finish(owner, values);
        };
        if region == node.body {
            return self.test_loop(node, values);
        }
        let state = self.loop_states.pop().unwrap_or_default();
        if values[0].bits() == 0 {
            Flow::Finish(owner, state)
        } else {
            self.enter(node.body, state)
        }
    }

    fn execute(&mut self, id: NodeId) -> Result<Flow, RunError> {
        let node = self.graph.reflect(id).ok_or(RunError::Unsupported(id))?;
        let inputs = self.read(self.graph.inputs(id));
        let computed = self.graph.type_of(id).and_then(|ty| evaluate(node, ty, &inputs));
        match computed {
            Some(bits) => self.finish(id, bits.map_err(RunError::Trap)?),
            None => match self.control(id, node.upcast(), &inputs) {
                Some(flow) => Ok(flow),
                None => self.effect(id, node.upcast(), &inputs),
            },
        }
    }

    fn finish(&self, id: NodeId, bits: u64) -> Result<Flow, RunError> {
        let value = self.graph.type_of(id).and_then(|ty| Value::from_bits(ty, bits));
        Ok(Flow::Finish(id, vec![value.ok_or(RunError::Unsupported(id))?]))
    }

    fn control(&mut self, id: NodeId, node: &dyn Any, inputs: &[Value]) -> Option<Flow> {
        match_node!(node {
            JumpNode { target, args } => self.jump(*target, args),
            BranchNode { cond, then_block, then_args, else_block, else_args } => match self.bits(*cond) {
                0 => self.jump(*else_block, else_args),
                _ => self.jump(*then_block, then_args),
            },
            SwitchNode { index, args, cases, default } => {
                let case = usize::try_from(self.bits(*index)).ok().and_then(|index| cases.get(index));
                self.jump(*case.unwrap_or(default), args)
            },
            ReturnNode { .. } => Flow::Leave(self.graph.region_of(id)?, inputs.to_vec()),
            &IfNode { cond, then_region, else_region, .. } => {
                let region = if self.bits(cond) == 0 { else_region } else { then_region };
                self.enter(region, inputs[1..].to_vec())
            },
            &InvokeNode { body, .. } => self.enter(body, inputs.to_vec()),
            node @ WhileNode { .. } => self.test_loop(node, inputs.to_vec()),
        })
    }

    fn effect(&mut self, id: NodeId, node: &dyn Any, inputs: &[Value]) -> Result<Flow, RunError> {
        match_node!(node {
            &LoadNode { width, signed, offset, address, .. } => {
                let (memory, mut bytes) = (self.memory(address, offset, width)?, [0; 8]);
                bytes[..memory.len()].copy_from_slice(memory);
                self.finish(id, extend(u64::from_le_bytes(bytes), width, signed))
            },
            &StoreNode { width, offset, address, value, .. } => {
                let (bytes, memory) = (self.bits(value).to_le_bytes(), self.memory(address, offset, width)?);
                memory.copy_from_slice(&bytes[..memory.len()]);
                Ok(Flow::Finish(id, Vec::new()))
            },
            &CallNode { function, .. } => self.call(id, function, inputs),
            &CallIndirectNode { callee, .. } => {
                let function = self.bits(callee).try_into();
                self.call(id, function.or(Err(RunError::Trap(TrapCode::OutOfBounds)))?, &inputs[1..])
            },
            &TrapNode { code } => Err(RunError::Trap(code)),
        })
        .unwrap_or(Err(RunError::Unsupported(id)))
    }

    fn memory(
        &mut self,
        address: NodeId,
        offset: u32,
        width: Width,
    ) -> Result<&mut [u8], RunError> {
        let start = self.bits(address).checked_add(offset.into());
        let rest =
            start.and_then(|start| self.machine.memory.get_mut(usize::try_from(start).ok()?..));
        let bytes = rest.and_then(|rest| rest.get_mut(..width.bytes() as usize));
        bytes.ok_or(RunError::Trap(TrapCode::OutOfBounds))
    }

    fn call(&mut self, id: NodeId, function: u32, arguments: &[Value]) -> Result<Flow, RunError> {
        let Interpreter { host, memory, .. } = self.machine;
        let host = host.as_mut().ok_or(RunError::Unsupported(id))?;
        Ok(Flow::Finish(id, host(function, arguments, memory).map_err(RunError::Trap)?))
    }
}
