//! A checked rule, from which expansion cannot fail. The parts that were wrong are left out.

use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{Expr, Ident, Type};

use super::attribute::Options;
use super::node_types::NodeType;
use crate::pattern::{Source, Table};

/// A method or function that carries rules.
pub struct Function {
    pub name: Ident,
    /// The path that calls it, unless its signature was refused.
    pub callee: Option<TokenStream>,
    /// What a free function calls its backend.
    pub backend_name: Option<Ident>,
    pub parameters: Vec<(Ident, Type)>,
    /// `None` for `()`.
    pub output: Option<Type>,
    /// The attributes that give generated code the function's lint levels.
    pub lints: TokenStream,
}

pub struct Rule<'a> {
    pub function: &'a Function,
    pub source: Source,
    pub table: Table,
    /// The alternatives of each position.
    pub types: Vec<Vec<NodeType>>,
    /// The position of each `@name`, with the alias of its type.
    pub uses: Vec<(usize, Ident)>,
    pub each: Vec<super::each::Each>,
    pub options: Options,
    /// The operands of the guard's outermost `&&`s.
    pub conditions: Vec<Expr>,
    /// One for each of the function's parameters that could be bound.
    pub parameters: Vec<Parameter>,
    pub span: Span,
    pub cfg: TokenStream,
    /// For each item that is generated: the `cfg` and the lint levels.
    pub attributes: TokenStream,
}

pub struct Parameter {
    pub name: Ident,
    /// The type as the user wrote it.
    pub ty: Type,
    pub takes: Takes,
}

pub enum Takes {
    /// A variable of the guard.
    Binding(Ident),
    /// What a field pattern binds.
    Field(Ident),
    Graph,
    Patch,
    Uses,
    Node {
        of: Subject,
        ty: Type,
    },
    Id {
        of: Subject,
        ty: Type,
    },
    /// Values, operands or handles, as `ty` says.
    Input {
        position: usize,
        field: Option<String>,
        container: Container,
        ty: Type,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Position(usize),
    Consumer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    One,
    Option,
    Vec,
    Slice,
}

/// The variable for what the named pattern at `position` has found.
pub fn found(position: usize) -> Ident {
    format_ident!("__found{position}")
}

impl Rule<'_> {
    /// The types that the capture at `position` may have, or none if it may be any value.
    pub fn types_of(&self, position: usize) -> Vec<&NodeType> {
        let mut types: Vec<&NodeType> = Vec::new();
        for typing in self.table.typings(position) {
            let is_new = |ty: &&NodeType| types.iter().all(|known| known.path != ty.path);
            let new: Vec<_> = self.types[typing].iter().filter(is_new).collect();
            types.extend(new);
        }
        types
    }

    /// The path that calls the function, unless a mistake keeps the rule from calling it.
    pub fn callee(&self) -> Option<&TokenStream> {
        let is_bound = self.parameters.len() == self.function.parameters.len();
        self.function.callee.as_ref().filter(|_| is_bound)
    }

    /// The parameter that asks the consumer to have a type, with that type.
    pub fn typed_consumer(&self) -> Option<(&Parameter, &Type)> {
        self.parameters.iter().find_map(|parameter| match &parameter.takes {
            Takes::Node { of: Subject::Consumer, ty } => Some((parameter, ty)),
            _ => None,
        })
    }
}
