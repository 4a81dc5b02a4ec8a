//! What a Rust caller uses: supplying imports, instantiating, and calling exports.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use itertools::Itertools;
use wasmparser::{ExternalKind, ValType};

use super::instantiate::{Linker, instantiate};
use super::native::Stack;
use super::state::{Body, State};
use super::transfer::{Transfer, slots};
use super::value::{StoreId, Value};
use crate::error::Error;
use crate::machine::Code;
use crate::trap::{Trap, TrapKind};
use crate::x64::Features;

/// An instantiated module in a [`Store`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance(StoreId, usize);

/// Owns instances and all that they share. Everything is freed with it.
pub struct Store {
    stack: Stack,
    linker: Linker,
    state: State,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("instances", &self.state.instances.len())
            .finish_non_exhaustive()
    }
}

impl Store {
    /// An empty store. Fails anywhere but on x86-64 Linux.
    pub fn new() -> Result<Self, Error> {
        Ok(Self { stack: Stack::new()?, linker: Linker::default(), state: State::default() })
    }

    /// Supplies an imported function. It gets the importer's memory and the arguments.
    pub fn define(
        &mut self,
        module: &str,
        name: &str,
        function: impl Fn(&mut [u8], &[Value]) -> Result<Vec<Value>, Trap> + 'static,
    ) {
        self.linker.functions.insert((module.to_owned(), name.to_owned()), Rc::new(function));
    }

    /// Lets later modules import the exports of `instance` from `module`.
    pub fn register(&mut self, module: &str, instance: Instance) -> Result<(), Error> {
        self.linker.instances.insert(module.to_owned(), self.id(instance)?);
        Ok(())
    }

    pub(crate) fn is_registered(&self, module: &str) -> bool {
        self.linker.instances.contains_key(module)
    }

    /// Creates an instance and runs its start function. A function imported from a module that is
    /// not registered need not be supplied; calling it is then a trap that names it.
    pub fn instantiate(&mut self, code: &Code) -> Result<Instance, Error> {
        if let Some(feature) = code.features.missing_from(Features::host()) {
            return Err(Error::Unsupported(format!(
                "the code needs {feature}, which this processor lacks"
            )));
        }
        let id = instantiate(&mut self.state, &self.stack, &self.linker, code)?;
        if let Some(start) = code.module.start {
            self.call(self.state.instances[id].functions[start as usize], &[])?;
        }
        Ok(Instance(self.state.id, id))
    }

    /// Calls an exported function.
    pub fn invoke(
        &mut self,
        instance: Instance,
        name: &str,
        args: &[Value],
    ) -> Result<Vec<Value>, Error> {
        self.call(self.export(instance, name, ExternalKind::Func, "function")?, args)
    }

    /// The value of an exported global.
    pub fn global(&self, instance: Instance, name: &str) -> Result<Value, Error> {
        let global =
            &self.state.globals[self.export(instance, name, ExternalKind::Global, "global")?];
        Ok(self.state.decode(global.cell().get(), global.ty.content_type))
    }

    /// The bytes of an exported memory.
    pub fn memory(&mut self, instance: Instance, name: &str) -> Result<&mut [u8], Error> {
        let memory = self.export(instance, name, ExternalKind::Memory, "memory")?;
        Ok(self.state.memories[memory].mapping.bytes())
    }

    fn id(&self, Instance(store, id): Instance) -> Result<usize, Error> {
        (store == self.state.id)
            .then_some(id)
            .ok_or_else(|| Error::Usage("the instance belongs to another store".into()))
    }

    fn export(
        &self,
        instance: Instance,
        name: &str,
        kind: ExternalKind,
        noun: &str,
    ) -> Result<usize, Error> {
        match self.state.instances[self.id(instance)?].exports.get(name) {
            Some(&(found, id)) if found == kind => Ok(id),
            _ => Err(Error::Usage(format!("no {noun} is exported as {name:?}"))),
        }
    }

    fn call(&mut self, function: usize, args: &[Value]) -> Result<Vec<Value>, Error> {
        let ty = self.state.functions[function].ty.clone();
        write(&self.state, self.stack.transfer(), args, ty.params())
            .map_err(|mismatch| Error::Usage(format!("wrong arguments: {mismatch}")))?;
        let mut failure = None;
        let code = self.stack.call(self.state.record(function), &mut |id, transfer| {
            // A panic cannot unwind through machine code, so it is carried across like a trap.
            failure = panic::catch_unwind(AssertUnwindSafe(|| {
                serve(&mut self.state, id, transfer).err()
            }))
            .transpose();
            u32::from(failure.is_some())
        });
        match (failure, TrapKind::from_code(code)) {
            (Some(Err(payload)), _) => panic::resume_unwind(payload),
            (Some(Ok(trap)), _) => Err(trap.into()),
            (None, Some(kind)) => Err(Trap::from(kind).into()),
            (None, None) => Ok(read(&self.state, self.stack.transfer(), ty.results())),
        }
    }
}

/// Runs a function that is not machine code.
fn serve(state: &mut State, id: usize, transfer: &mut Transfer) -> Result<(), Trap> {
    let function = &state.functions[id];
    let instance = function.instance;
    match &function.body {
        &Body::Service(service) => {
            transfer[0] =
                state.serve(instance, service, std::array::from_fn(|nth| transfer[nth]))?;
        }
        Body::Host(host) => {
            let (host, ty) = (host.clone(), function.ty.clone());
            let args = read(state, transfer, ty.params());
            let results = host(state.heap(instance), &args)?;
            write(state, transfer, &results, ty.results()).map_err(|mismatch| {
                Trap::Host(format!("wrong results from a host function: {mismatch}"))
            })?;
        }
        Body::Code(_) => unreachable!("machine code is entered directly"),
    }
    Ok(())
}

fn read(state: &State, transfer: &Transfer, types: &[ValType]) -> Vec<Value> {
    slots(types).zip(types).map(|(slot, &ty)| state.decode(transfer[slot], ty)).collect()
}

fn write(
    state: &State,
    transfer: &mut Transfer,
    values: &[Value],
    types: &[ValType],
) -> Result<(), String> {
    let found = values.iter().map(|value| value.ty());
    if !found.clone().eq(types.iter().copied()) {
        return Err(format!(
            "expected ({}), found ({})",
            types.iter().format(" "),
            found.format(" ")
        ));
    }
    let words: Option<Vec<u64>> = values.iter().map(|&value| state.encode(value)).collect();
    let words = words.ok_or("a function belongs to another store")?;
    slots(types).zip(words).for_each(|(slot, word)| transfer[slot] = word);
    Ok(())
}
