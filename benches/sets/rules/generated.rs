//! The rules that the build script adds to the hand-written ones.

#![allow(unused, reason = "the smallest set has none")]
#![allow(clippy::too_many_arguments, reason = "a method takes every capture")]

use match_runtime::{match_rule, match_rules};
use plain_ir::code::{Address, Inst, Reg, Source, byte, immediate, log2};
use plain_ir::ir::*;

use crate::Machine;

impl Machine {
    fn prefix(&mut self, operand: Source) {
        self.code.push(Inst::Prefix(operand));
    }

    fn fused(&mut self, rule: u16, root: Id, words: [u32; 5]) -> Reg {
        self.code.push(Inst::Fused(rule, Reg(root), words));
        Reg(root)
    }
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
