//! A compiled module, and its disassembly.

use std::fmt;
use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

use crate::module::Module;
use crate::x64::Features;

/// A named stretch of instructions.
#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub name: String,
    pub range: Range<usize>,
}

/// The position-independent machine code of a module. It prints as its disassembly.
#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) module: Module,
    pub(crate) features: Features,
    pub(crate) bytes: Vec<u8>,
    /// The defined functions in order, then the trap exits.
    pub(crate) symbols: Vec<Symbol>,
}

impl Code {
    /// The functions, followed by their trap exits, constants and jump tables.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_branch_leading_zeros(false);
        options.set_show_branch_size(false);
        options.set_space_after_operand_separator(true);
        let mut text = String::new();
        for Symbol { name, range } in &self.symbols {
            writeln!(f, "{name}:")?;
            for instruction in Decoder::with_ip(
                64,
                &self.bytes[range.clone()],
                range.start as u64,
                DecoderOptions::NONE,
            ) {
                text.clear();
                formatter.format(&instruction, &mut text);
                writeln!(f, "  {:6x}  {text}", instruction.ip())?;
            }
        }
        Ok(())
    }
}
