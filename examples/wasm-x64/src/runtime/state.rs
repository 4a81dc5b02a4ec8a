//! The objects of a store. Code holds pointers into them, so none is moved or freed before it.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use wasmparser::{ExternalKind, FuncType, GlobalType, ValType};

use super::memory::Memory;
use super::native::Mapping;
use super::table::Table;
use super::value::{Func, StoreId, Value};
use crate::service::Service;
use crate::trap::Trap;
use crate::x64::abi::record;

pub type HostFunction = Rc<dyn Fn(&mut [u8], &[Value]) -> Result<Vec<Value>, Trap>>;

pub enum Body {
    /// Machine code at this address.
    Code(u64),
    Host(HostFunction),
    Service(Service),
}

pub struct Function {
    pub ty: Rc<FuncType>,
    pub body: Body,
    /// The instance that defines it, or that imported it from the host.
    pub instance: usize,
    pub record: Box<[Cell<u64>; 4]>,
}

/// A global lives in the context of the instance that defines it.
pub struct Global {
    pub ty: GlobalType,
    pub context: Rc<[Cell<u64>]>,
    pub word: usize,
}

impl Global {
    pub fn cell(&self) -> &Cell<u64> {
        &self.context[self.word]
    }
}

/// Names one of the store's functions, tables, memories or globals.
pub type Exports = HashMap<String, (ExternalKind, usize)>;

/// Maps a module's indices to the store's.
#[derive(Default)]
pub struct InstanceState {
    pub context: Rc<[Cell<u64>]>,
    pub functions: Vec<usize>,
    pub tables: Vec<usize>,
    pub memory: Option<usize>,
    pub globals: Vec<usize>,
    pub elements: Vec<Vec<u64>>,
    pub data: Vec<Arc<[u8]>>,
    pub exports: Exports,
}

#[derive(Default)]
pub struct State {
    pub id: StoreId,
    pub instances: Vec<InstanceState>,
    pub functions: Vec<Function>,
    pub tables: Vec<Table>,
    pub memories: Vec<Memory>,
    pub globals: Vec<Global>,
    pub code: Vec<Mapping>,
    signatures: HashMap<FuncType, u64>,
    by_record: HashMap<u64, Func>,
}

impl State {
    pub fn signature(&mut self, ty: &FuncType) -> u64 {
        let next = self.signatures.len() as u64;
        *self.signatures.entry(ty.clone()).or_insert(next)
    }

    pub fn add_function(&mut self, instance: usize, ty: &FuncType, body: Body) -> usize {
        let id = self.functions.len();
        let words: Box<[Cell<u64>; 4]> = Box::default();
        words[record::CODE].set(match body {
            Body::Code(address) => address,
            Body::Host(_) | Body::Service(_) => super::native::host_entry(),
        });
        words[record::CONTEXT].set(self.instances[instance].context.as_ptr() as u64);
        words[record::SIGNATURE].set(self.signature(ty));
        words[record::ID].set(id as u64);
        self.by_record.insert(words.as_ptr() as u64, Func { store: self.id, id });
        self.functions.push(Function { ty: Rc::new(ty.clone()), body, instance, record: words });
        id
    }

    pub fn record(&self, function: usize) -> u64 {
        self.functions[function].record.as_ptr() as u64
    }

    /// An instance's memory, which is empty if it has none.
    pub fn heap(&mut self, instance: usize) -> &mut [u8] {
        match self.instances[instance].memory {
            Some(memory) => self.memories[memory].mapping.bytes(),
            None => &mut [],
        }
    }

    /// The word that code uses for a value, unless it belongs to another store.
    pub fn encode(&self, value: Value) -> Option<u64> {
        Some(match value {
            Value::I32(value) => u64::from(value as u32),
            Value::I64(value) => value as u64,
            Value::F32(value) => value.to_bits().into(),
            Value::F64(value) => value.to_bits(),
            Value::FuncRef(None) | Value::ExternRef(None) => 0,
            Value::FuncRef(Some(Func { store, id })) => {
                (store == self.id).then(|| self.record(id))?
            }
            Value::ExternRef(Some(value)) => u64::from(value) + 1,
        })
    }

    pub fn decode(&self, word: u64, ty: ValType) -> Value {
        match ty {
            ValType::I32 => Value::I32(word as i32),
            ValType::I64 => Value::I64(word as i64),
            ValType::F32 => Value::F32(f32::from_bits(word as u32)),
            ValType::F64 => Value::F64(f64::from_bits(word)),
            ValType::FUNCREF => Value::FuncRef(self.by_record.get(&word).copied()),
            _ => Value::ExternRef(word.checked_sub(1).map(|value| value as u32)),
        }
    }
}
