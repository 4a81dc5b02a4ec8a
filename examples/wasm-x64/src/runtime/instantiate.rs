//! Links a module's imports, creates what it defines, and fills in its context.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use wasmparser::{ExternalKind, TypeRef};

use super::memory::Memory;
use super::native::{Mapping, Stack};
use super::state::{Body, Global, HostFunction, InstanceState, State};
use super::table::Table;
use crate::error::Error;
use crate::machine::Code;
use crate::module::{Constant, Import, Module};
use crate::service::Service;
use crate::trap::{Trap, TrapKind};
use crate::x64::abi::{Layout, context};

/// What imports are resolved against, by module name.
#[derive(Default)]
pub struct Linker {
    pub functions: HashMap<(String, String), HostFunction>,
    pub instances: HashMap<String, usize>,
}

/// Builds the newest instance of `state`.
struct Builder<'a> {
    state: &'a mut State,
    module: &'a Module,
    layout: Layout,
    id: usize,
}

/// Does all of instantiation but call the start function.
pub fn instantiate(
    state: &mut State,
    stack: &Stack,
    linker: &Linker,
    code: &Code,
) -> Result<usize, Error> {
    let module = &code.module;
    let layout = Layout::of(module);
    let words = layout.functions + module.functions.len() + Service::ALL.len();
    let context: Rc<[Cell<u64>]> = vec![Cell::new(0); words].into();
    for (word, address) in
        [context::STACK_LIMIT, context::EXIT, context::RAISE].into_iter().zip(stack.addresses())
    {
        context[word].set(address);
    }
    let id = state.instances.len();
    state.instances.push(InstanceState { context, ..InstanceState::default() });

    let mut builder = Builder { state, module, layout, id };
    module.imports.iter().try_for_each(|import| builder.import(linker, import))?;
    builder.define_functions(code)?;
    builder.define_storage()?;
    builder.fill_context();
    builder.export();
    builder.copy_segments().map_err(Trap::from)?;
    Ok(id)
}

/// Whether something of this size and maximum can stand for an import with these limits.
fn fits((size, maximum): (u64, Option<u64>), (least, most): (u64, Option<u64>)) -> bool {
    size >= least && most.is_none_or(|most| maximum.is_some_and(|maximum| maximum <= most))
}

impl Builder<'_> {
    fn instance(&mut self) -> &mut InstanceState {
        &mut self.state.instances[self.id]
    }

    fn import(&mut self, linker: &Linker, import: &Import) -> Result<(), Error> {
        let title = format!("{:?} {:?}", import.module, import.name);
        let provider = linker.instances.get(&import.module);
        let host = linker.functions.get(&(import.module.clone(), import.name.clone()));
        if let TypeRef::Func(ty) = import.ty
            && (host.is_some() || provider.is_none())
        {
            let missing = || {
                Rc::new(move |_: &mut _, _: &_| Err(Trap::MissingImport(title.clone())))
                    as HostFunction
            };
            let body = Body::Host(host.cloned().unwrap_or_else(missing));
            let function = self.state.add_function(self.id, &self.module.types[ty as usize], body);
            self.instance().functions.push(function);
            return Ok(());
        }
        let export =
            provider.and_then(|&provider| self.state.instances[provider].exports.get(&import.name));
        let (problem, remedy) = match (export.copied(), provider) {
            (Some(export), _) if self.link(import.ty, export) => return Ok(()),
            (Some(_), _) => {
                ("incompatible import type", "give it the kind, type and limits of that export")
            }
            (None, Some(_)) => (
                "unknown import",
                "export it from the instance that is registered under that module's name",
            ),
            (None, None) => (
                "unknown import",
                "define it in the module instead, or register an instance that exports it, with \
                 `Store::register` or a script's `register`",
            ),
        };
        let kind = match import.ty {
            TypeRef::Func(_) | TypeRef::FuncExact(_) => "function",
            TypeRef::Table(_) => "table",
            TypeRef::Memory(_) => "memory",
            TypeRef::Global(_) => "global",
            TypeRef::Tag(_) => "tag",
        };
        Err(Error::Link { problem, import: format!("{title}, a {kind}: {remedy}") })
    }

    /// Adds another instance's export to this one. Returns whether it has the wanted type.
    fn link(&mut self, wanted: TypeRef, (kind, id): (ExternalKind, usize)) -> bool {
        match (wanted, kind) {
            (TypeRef::Func(ty), ExternalKind::Func) => {
                self.instance().functions.push(id);
                *self.state.functions[id].ty == self.module.types[ty as usize]
            }
            (TypeRef::Table(ty), ExternalKind::Table) => {
                self.instance().tables.push(id);
                let table = &self.state.tables[id];
                table.ty.element_type == ty.element_type
                    && fits(
                        (table.elements.len() as u64, table.ty.maximum),
                        (ty.initial, ty.maximum),
                    )
            }
            (TypeRef::Memory(ty), ExternalKind::Memory) => {
                self.instance().memory = Some(id);
                let memory = &self.state.memories[id];
                fits((memory.pages.get(), memory.maximum), (ty.initial, ty.maximum))
            }
            (TypeRef::Global(ty), ExternalKind::Global) => {
                self.instance().globals.push(id);
                self.state.globals[id].ty == ty
            }
            _ => false,
        }
    }

    fn define_functions(&mut self, code: &Code) -> Result<(), Error> {
        let mapping = Mapping::executable(&code.bytes)?;
        for (index, symbol) in self.module.defined_functions().zip(&code.symbols) {
            let body = Body::Code(mapping.address() + symbol.range.start as u64);
            let function = self.state.add_function(self.id, self.module.signature(index), body);
            self.instance().functions.push(function);
        }
        self.state.code.push(mapping);
        for service in Service::ALL {
            let function =
                self.state.add_function(self.id, &service.signature(), Body::Service(service));
            self.instance().functions.push(function);
        }
        Ok(())
    }

    fn define_storage(&mut self) -> Result<(), Error> {
        let module = self.module;
        for ty in &module.tables[self.instance().tables.len()..] {
            let id = self.state.tables.len();
            self.state.tables.push(Table::new(ty)?);
            self.instance().tables.push(id);
        }
        if let (Some(ty), None) = (&module.memory, self.instance().memory) {
            let id = self.state.memories.len();
            self.state.memories.push(Memory::new(ty)?);
            self.instance().memory = Some(id);
        }
        for (index, &value) in (module.imported_globals()..).zip(&module.global_values) {
            let context = self.instance().context.clone();
            let global =
                Global { ty: module.globals[index], context, word: self.layout.globals + index };
            global.cell().set(self.evaluate(value));
            let id = self.state.globals.len();
            self.state.globals.push(global);
            self.instance().globals.push(id);
        }
        Ok(())
    }

    fn evaluate(&self, constant: Constant) -> u64 {
        let instance = &self.state.instances[self.id];
        match constant {
            Constant::Bits(bits) => bits,
            Constant::Global(index) => {
                self.state.globals[instance.globals[index as usize]].cell().get()
            }
            Constant::Function(index) => self.state.record(instance.functions[index as usize]),
        }
    }

    fn fill_context(&mut self) {
        let signatures: Vec<u64> =
            self.module.types.iter().map(|ty| self.state.signature(ty)).collect();
        let (state, layout) = (&*self.state, self.layout);
        let instance = &state.instances[self.id];
        let fill = |start: usize, values: &mut dyn Iterator<Item = u64>| {
            instance.context[start..].iter().zip(values).for_each(|(word, value)| word.set(value));
        };
        let imported = &instance.globals[..self.module.imported_globals()];
        fill(
            layout.globals,
            &mut imported.iter().map(|&id| state.globals[id].cell().as_ptr() as u64),
        );
        fill(
            layout.tables,
            &mut instance.tables.iter().map(|&id| state.tables[id].header.as_ptr() as u64),
        );
        fill(layout.signatures, &mut signatures.into_iter());
        fill(layout.functions, &mut instance.functions.iter().map(|&id| state.record(id)));
        if let Some(memory) = instance.memory.map(|id| &state.memories[id]) {
            instance.context[context::HEAP].set(memory.mapping.address());
            instance.context[context::PAGES].set(memory.pages.as_ptr() as u64);
        }
    }

    fn export(&mut self) {
        let instance = &mut self.state.instances[self.id];
        for (name, kind, index) in &self.module.exports {
            let ids = match kind {
                ExternalKind::Table => &instance.tables[..],
                ExternalKind::Memory => instance.memory.as_slice(),
                ExternalKind::Global => &instance.globals,
                _ => &instance.functions,
            };
            instance.exports.insert(name.clone(), (*kind, ids[*index as usize]));
        }
    }

    /// What was copied before a segment that does not fit stays, as the specification says.
    fn copy_segments(&mut self) -> Result<(), TrapKind> {
        let (module, id) = (self.module, self.id);
        let evaluate_all =
            |items: &[Constant]| items.iter().map(|&item| self.evaluate(item)).collect();
        let elements = module.elements.iter().map(|segment| evaluate_all(&segment.items)).collect();
        self.instance().elements = elements;
        self.instance().data = module.data.iter().map(|segment| segment.items.clone()).collect();
        for (index, segment) in (0..).zip(&module.elements) {
            if let Some((table, offset)) = segment.destination {
                let args =
                    [self.evaluate(offset), 0, segment.items.len() as u64, table.into(), index];
                self.state.serve(id, Service::TableInit, args)?;
                self.state.serve(id, Service::ElemDrop, [index; 5])?;
            }
        }
        for (index, segment) in (0..).zip(&module.data) {
            if let Some((_, offset)) = segment.destination {
                let args = [self.evaluate(offset), 0, segment.items.len() as u64, index, 0];
                self.state.serve(id, Service::MemoryInit, args)?;
                self.state.serve(id, Service::DataDrop, [index; 5])?;
            }
        }
        Ok(())
    }
}
