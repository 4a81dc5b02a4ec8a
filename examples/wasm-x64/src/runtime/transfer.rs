//! The words through which Rust and machine code hand each other arguments and results.

use wasmparser::ValType;

use crate::x64::Class;
use crate::x64::abi::{FLOAT_CARRIERS, INT_CARRIERS, Location, Locations};

/// The carrier registers, and a word that stands where a call puts its return address.
pub const HEADER_WORDS: usize = INT_CARRIERS + FLOAT_CARRIERS + 1;
/// The validator allows a function this many parameters, and as many results.
const STACK_WORDS: usize = 1000;

/// The header, and then the values that travel on the stack.
pub type Transfer = [u64; HEADER_WORDS + STACK_WORDS];

/// Where in a [`Transfer`] values of these types are.
pub fn slots(types: &[ValType]) -> impl Iterator<Item = usize> {
    let mut locations = Locations::default();
    types.iter().map(move |ty| {
        let class =
            if matches!(ty, ValType::F32 | ValType::F64) { Class::Float } else { Class::Int };
        match locations.assign(class) {
            Location::Int(nth) => nth,
            Location::Float(nth) => INT_CARRIERS + nth,
            Location::Stack(nth) => HEADER_WORDS + nth as usize,
        }
    })
}
