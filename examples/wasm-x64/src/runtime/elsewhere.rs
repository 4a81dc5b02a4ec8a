//! Takes the place of `native.rs` where code cannot run: nothing here can be constructed.

use super::transfer::Transfer;
use crate::error::Error;

fn refusal<T>() -> Result<T, Error> {
    Err(Error::Unsupported(
        "running code needs x86-64 Linux; `select` and `compile` work anywhere".into(),
    ))
}

#[derive(Debug)]
pub enum Mapping {}

impl Mapping {
    pub fn reserve(_: usize) -> Result<Self, Error> {
        refusal()
    }

    pub fn executable(_: &[u8]) -> Result<Self, Error> {
        refusal()
    }

    pub fn grow_to(&mut self, _: usize) -> Result<(), Error> {
        match *self {}
    }

    pub fn address(&self) -> u64 {
        match *self {}
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        match *self {}
    }
}

#[derive(Debug)]
pub enum Stack {}

impl Stack {
    pub fn new() -> Result<Self, Error> {
        refusal()
    }

    pub fn addresses(&self) -> [u64; 3] {
        match *self {}
    }

    pub fn transfer(&mut self) -> &mut Transfer {
        match *self {}
    }

    pub fn call(&mut self, _: u64, _: &mut dyn FnMut(usize, &mut Transfer) -> u32) -> u32 {
        match *self {}
    }
}

pub fn host_entry() -> u64 {
    0
}
