//! Reads and validates a module, and keeps what the compiler and the run time need of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use wasmparser::{
    BinaryReader, ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, FuncType,
    FunctionBody, GlobalType, KnownCustom, MemoryType, Name, Operator, Parser, Payload, TableType,
    TypeRef, Validator, WasmFeatures,
};

use crate::error::Error;
use crate::source::{Origin, describe, encode};

const FEATURES: WasmFeatures = WasmFeatures::WASM2.difference(WasmFeatures::SIMD);

/// A valid module of WebAssembly 2.0 without SIMD. Each list holds its imports first.
#[derive(Clone, Debug, Default)]
pub struct Module {
    binary: Vec<u8>,
    bodies: Vec<Range<usize>>,
    names: HashMap<u32, String>,
    pub(crate) types: Vec<FuncType>,
    pub(crate) imports: Vec<Import>,
    /// The index of each function's type.
    pub(crate) functions: Vec<u32>,
    pub(crate) tables: Vec<TableType>,
    pub(crate) memory: Option<MemoryType>,
    pub(crate) globals: Vec<GlobalType>,
    /// The first value of each global that is not imported.
    pub(crate) global_values: Vec<Constant>,
    pub(crate) exports: Vec<(String, ExternalKind, u32)>,
    pub(crate) start: Option<u32>,
    pub(crate) elements: Vec<Segment<Vec<Constant>>>,
    pub(crate) data: Vec<Segment<Arc<[u8]>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub module: String,
    pub name: String,
    pub ty: TypeRef,
}

/// A constant expression.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Constant {
    Bits(u64),
    Global(u32),
    Function(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Segment<T> {
    pub items: T,
    /// The table or memory that instantiation copies it to, and the offset there.
    pub destination: Option<(u32, Constant)>,
}

impl Module {
    /// Reads a module in the binary or the text format.
    pub fn new(input: &[u8]) -> Result<Self, Error> {
        let (binary, origin) = encode(input)?;
        Self::from_binary(&binary, origin)
    }

    pub(crate) fn from_binary(binary: &[u8], origin: Origin<'_>) -> Result<Self, Error> {
        validate(binary, origin)?;
        let mut module = Self { binary: binary.to_vec(), ..Self::default() };
        for payload in Parser::new(0).parse_all(binary) {
            module.read(payload?)?;
        }
        module.name_exports();
        Ok(module)
    }

    /// The title of the function whose body holds `offset`, in a module that need not be valid.
    pub(crate) fn function_at(binary: &[u8], offset: usize) -> Option<String> {
        let mut module = Self::default();
        for payload in Parser::new(0).parse_all(binary).map_while(Result::ok) {
            module.read(payload).ok();
        }
        module.name_exports();
        let nth = module.bodies.iter().position(|body| body.contains(&offset))?;
        let imports = module.imports.iter();
        let imported = imports.filter(|import| matches!(import.ty, TypeRef::Func(_))).count();
        Some(module.function_title((imported + nth) as u32))
    }

    fn name_exports(&mut self) {
        for (name, kind, index) in &self.exports {
            if *kind == ExternalKind::Func {
                self.names.entry(*index).or_insert_with(|| name.clone());
            }
        }
    }

    /// The indices of the functions that it defines.
    pub fn defined_functions(&self) -> Range<u32> {
        (self.functions.len() - self.bodies.len()) as u32..self.functions.len() as u32
    }

    /// The module, name and type of each function that it imports.
    pub fn imported_functions(&self) -> impl Iterator<Item = (&str, &str, &FuncType)> {
        self.imports.iter().filter_map(|import| match import.ty {
            TypeRef::Func(ty) => Some((&*import.module, &*import.name, &self.types[ty as usize])),
            _ => None,
        })
    }

    /// The type of the function that is exported as `name`.
    pub fn exported_function(&self, name: &str) -> Result<&FuncType, Error> {
        let index = self.exported_index(name);
        let index =
            index.ok_or_else(|| Error::Usage(format!("no function is exported as {name:?}")))?;
        Ok(self.signature(index))
    }

    fn exported_index(&self, name: &str) -> Option<u32> {
        let mut exports = self.exports.iter();
        exports
            .find(|export| export.0 == name && export.1 == ExternalKind::Func)
            .map(|export| export.2)
    }

    /// A function's name in the name section, or else among the exports.
    pub fn function_name(&self, function: u32) -> Option<&str> {
        self.names.get(&function).map(String::as_str)
    }

    /// A function's heading in listings: `f` and its index, then its name if it has one.
    pub fn function_title(&self, function: u32) -> String {
        match self.function_name(function) {
            Some(name) => format!("f{function} {name:?}"),
            None => format!("f{function}"),
        }
    }

    /// Finds a defined function by its name or export, or by its index as `7` or `f7`.
    pub fn find_function(&self, name: &str) -> Result<u32, Error> {
        let defined = self.defined_functions();
        (self.exported_index(name))
            .or_else(|| {
                defined.clone().find(|&function| self.function_name(function) == Some(name))
            })
            .or_else(|| name.strip_prefix('f').unwrap_or(name).parse().ok())
            .filter(|function| defined.contains(function))
            .ok_or_else(|| Error::Usage(format!("the module defines no function {name:?}")))
    }

    pub(crate) fn signature(&self, function: u32) -> &FuncType {
        &self.types[self.functions[function as usize] as usize]
    }

    pub(crate) fn imported_globals(&self) -> usize {
        self.globals.len() - self.global_values.len()
    }

    pub(crate) fn body(&self, function: u32) -> Result<FunctionBody<'_>, Error> {
        let range = (function.checked_sub(self.defined_functions().start))
            .and_then(|nth| self.bodies.get(nth as usize))
            .ok_or_else(|| Error::Usage(format!("the module defines no function {function}")))?;
        Ok(FunctionBody::new(BinaryReader::new(&self.binary[range.clone()], range.start as u64)))
    }

    fn read(&mut self, payload: Payload<'_>) -> Result<(), Error> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(imports) => each(imports.into_imports(), |import| {
                self.read_import(import);
                Ok(())
            })?,
            Payload::FunctionSection(types) => append(&mut self.functions, types, Ok)?,
            Payload::TableSection(tables) => {
                append(&mut self.tables, tables, |table| Ok(table.ty))?
            }
            Payload::MemorySection(memories) => {
                self.memory = self.memory.or(memories.into_iter().next().transpose()?);
            }
            Payload::GlobalSection(globals) => each(globals, |global| {
                self.globals.push(global.ty);
                self.global_values.push(constant(&global.init_expr)?);
                Ok(())
            })?,
            Payload::ExportSection(exports) => append(&mut self.exports, exports, |export| {
                Ok((export.name.to_owned(), export.kind, export.index))
            })?,
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(all) => append(&mut self.elements, all, element_segment)?,
            Payload::DataSection(all) => append(&mut self.data, all, data_segment)?,
            Payload::CodeSectionEntry(body) => {
                self.bodies.push(body.range().start as usize..body.range().end as usize);
            }
            Payload::CustomSection(section) => self.read_names(section.as_known()),
            _ => {}
        }
        Ok(())
    }

    fn read_import(&mut self, import: wasmparser::Import<'_>) {
        let wasmparser::Import { module, name, ty } = import;
        match ty {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => self.functions.push(ty),
            TypeRef::Table(ty) => self.tables.push(ty),
            TypeRef::Memory(ty) => self.memory = Some(ty),
            TypeRef::Global(ty) => self.globals.push(ty),
            TypeRef::Tag(_) => {}
        }
        self.imports.push(Import { module: module.to_owned(), name: name.to_owned(), ty });
    }

    /// A malformed custom section does not make a module invalid, so errors only end the reading.
    fn read_names(&mut self, section: KnownCustom<'_>) {
        let KnownCustom::Name(subsections) = section else { return };
        for subsection in subsections.into_iter().map_while(Result::ok) {
            if let Name::Function(names) = subsection {
                let names = names.into_iter().map_while(Result::ok);
                self.names.extend(names.map(|naming| (naming.index, naming.name.to_owned())));
            }
        }
    }
}

/// Tells a module that needs a later feature from one that is wrong.
fn validate(binary: &[u8], origin: Origin<'_>) -> Result<(), Error> {
    if Parser::is_component(binary) {
        return Err(Error::Unsupported("this is a component, not a core module".into()));
    }
    let with = |features| Validator::new_with_features(features).validate_all(binary).map(drop);
    with(FEATURES).map_err(|error| match with(WasmFeatures::all()) {
        Ok(()) => Error::Unsupported(format!(
            "the module needs more than scalar WebAssembly 2.0: {}",
            describe(&error, binary, origin)
        )),
        Err(_) => error.into(),
    })
}

fn each<T>(
    items: impl IntoIterator<Item = wasmparser::Result<T>>,
    mut visit: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    items.into_iter().try_for_each(|item| visit(item?))
}

fn append<T, U>(
    list: &mut Vec<U>,
    items: impl IntoIterator<Item = wasmparser::Result<T>>,
    convert: impl Fn(T) -> Result<U, Error>,
) -> Result<(), Error> {
    each(items, |item| convert(item).map(|item| list.push(item)))
}

fn constant(expression: &ConstExpr<'_>) -> Result<Constant, Error> {
    Ok(match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Constant::Bits(u64::from(value as u32)),
        Operator::I64Const { value } => Constant::Bits(value as u64),
        Operator::F32Const { value } => Constant::Bits(value.bits().into()),
        Operator::F64Const { value } => Constant::Bits(value.bits()),
        Operator::RefNull { .. } => Constant::Bits(0),
        Operator::RefFunc { function_index } => Constant::Function(function_index),
        Operator::GlobalGet { global_index } => Constant::Global(global_index),
        other => return Err(Error::Unsupported(format!("{other:?} in a constant expression"))),
    })
}

fn element_segment(element: wasmparser::Element<'_>) -> Result<Segment<Vec<Constant>>, Error> {
    let mut items = Vec::new();
    match element.items {
        ElementItems::Functions(all) => append(&mut items, all, |f| Ok(Constant::Function(f)))?,
        ElementItems::Expressions(_, all) => append(&mut items, all, |item| constant(&item))?,
    }
    let destination = match element.kind {
        ElementKind::Active { table_index, offset_expr } => {
            Some((table_index.unwrap_or(0), constant(&offset_expr)?))
        }
        ElementKind::Passive => None,
        // It only declares its functions, and behaves as if it had been dropped.
        ElementKind::Declared => return Ok(Segment { items: Vec::new(), destination: None }),
    };
    Ok(Segment { items, destination })
}

fn data_segment(data: wasmparser::Data<'_>) -> Result<Segment<Arc<[u8]>>, Error> {
    let destination = match data.kind {
        DataKind::Active { memory_index, offset_expr } => {
            Some((memory_index, constant(&offset_expr)?))
        }
        DataKind::Passive => None,
    };
    Ok(Segment { items: data.data.into(), destination })
}
