//! Gives the register allocator a block for the moves on each edge that may need its own.

use std::collections::HashMap;

use crate::x64::{Block, Edge, Function, Inst};

/// Splits every edge that leaves a conditional jump and has arguments or a shared target. Each
/// new block follows the block that jumps to it. Returns which blocks are new.
pub fn split(function: &mut Function) -> Vec<bool> {
    let mut entries = vec![0_usize; function.blocks.len()];
    for target in function.blocks.iter_mut().flat_map(targets) {
        entries[*target] += 1;
    }
    // New blocks are numbered after the old ones until all of them have their place.
    let mut added = Vec::new();
    let mut layout = Vec::new();
    for (index, block) in function.blocks.iter_mut().enumerate() {
        layout.push(index);
        let mut detour = |edge: Edge| {
            if edge.args.is_empty() && entries[edge.block] == 1 {
                return edge.block;
            }
            layout.push(entries.len() + added.len());
            added.push(Block { params: Vec::new(), insts: vec![Inst::Jump(edge)] });
            entries.len() + added.len() - 1
        };
        match block.insts.last_mut() {
            Some(Inst::Branch(_, edges)) => edges.iter_mut().for_each(|edge| {
                edge.block =
                    detour(Edge { block: edge.block, args: std::mem::take(&mut edge.args) });
            }),
            Some(Inst::Switch { targets, .. }) => {
                let mut detours = HashMap::new();
                for target in targets {
                    let edge = Edge { block: *target, args: Vec::new() };
                    *target = *detours.entry(*target).or_insert_with(|| detour(edge));
                }
            }
            _ => {}
        }
    }
    function.blocks.append(&mut added);
    reorder(function, &layout);
    layout.iter().map(|&index| index >= entries.len()).collect()
}

/// Sends jumps past the blocks that the allocator left with nothing but a jump, and drops those.
/// An old block that jumps backwards stays, since it may be part of an endless loop.
pub fn rejoin(function: &mut Function, added: &[bool]) {
    let mut skips = vec![None; added.len()];
    for backwards in [false, true] {
        for (index, block) in function.blocks.iter().enumerate().skip(1).rev() {
            if let [Inst::Jump(edge)] = &block.insts[..]
                && (if backwards { added[index] } else { edge.block > index })
            {
                skips[index] = skips[edge.block].or(Some(edge.block));
            }
        }
    }
    for target in function.blocks.iter_mut().flat_map(targets) {
        *target = skips[*target].unwrap_or(*target);
    }
    let kept: Vec<_> = (0..skips.len()).filter(|&index| skips[index].is_none()).collect();
    reorder(function, &kept);
}

pub fn targets(block: &mut Block) -> Vec<&mut usize> {
    block.insts.last_mut().map(Inst::targets_mut).unwrap_or_default()
}

/// Keeps the blocks that `layout` lists, in its order.
fn reorder(function: &mut Function, layout: &[usize]) {
    let mut positions = vec![0; function.blocks.len()];
    for (position, &index) in layout.iter().enumerate() {
        positions[index] = position;
    }
    function.blocks =
        layout.iter().map(|&index| std::mem::take(&mut function.blocks[index])).collect();
    for target in function.blocks.iter_mut().flat_map(targets) {
        *target = positions[*target];
    }
}
