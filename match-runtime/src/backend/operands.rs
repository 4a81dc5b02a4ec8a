//! Operands that are built and not yet consumed.
//!
//! They wait on a stack for each type. Emitting is then a flat loop, and an inherited rule can take
//! an operand that the child built.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Missing;

/// A hash table of `Vec<T>` by `T`.
#[derive(Default)]
pub(crate) struct Operands {
    homes: [Option<Box<dyn Any>>; 16],
    /// Those whose home was taken.
    others: Vec<Box<dyn Any>>,
}

impl Operands {
    /// The hash is a constant once this is inlined.
    #[inline(always)]
    pub(super) fn stack<T: 'static>(&mut self) -> Result<&mut Vec<T>, Missing> {
        let Self { homes, others } = self;
        let home = &mut homes[FxBuildHasher.hash_one(TypeId::of::<T>()) as usize % 16];
        let stack = match home {
            Some(stack) => stack,
            None => home.insert(new_stack::<T>()),
        };
        stack.downcast_mut().map_or_else(|| elsewhere(others), Ok)
    }
}

#[cold]
fn new_stack<T: 'static>() -> Box<dyn Any> {
    Box::new(Vec::<T>::new())
}

#[inline(never)]
fn elsewhere<T: 'static>(others: &mut Vec<Box<dyn Any>>) -> Result<&mut Vec<T>, Missing> {
    let index = others.iter().position(|stack| stack.is::<Vec<T>>()).unwrap_or_else(|| {
        others.push(new_stack::<T>());
        others.len() - 1
    });
    others[index].downcast_mut().ok_or(Missing)
}
