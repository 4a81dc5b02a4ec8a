//! A checked rule, from which expansion cannot fail.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, Ident, Type};

use super::attribute::Options;
use crate::pattern::{Source, Table};

/// A method or function that carries rules.
pub struct Function {
    pub name: Ident,
    /// The path that calls it.
    pub callee: TokenStream,
    /// What a free function calls its backend.
    pub backend_name: Option<Ident>,
    pub parameters: Vec<(Ident, Type)>,
    /// `None` for `()`.
    pub output: Option<Type>,
}

pub struct Rule<'a> {
    pub function: &'a Function,
    pub source: Source,
    pub table: Table,
    pub options: Options,
    /// The operands of the guard's outermost `&&`s.
    pub conditions: Vec<Expr>,
    /// One for each of the function's parameters.
    pub parameters: Vec<Parameter>,
    pub span: Span,
    pub cfg: TokenStream,
}

pub struct Parameter {
    pub span: Span,
    pub takes: Takes,
}

pub enum Takes {
    Binding(Ident),
    Graph,
    Patch,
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

impl Rule<'_> {
    /// The type that the method asks its consumer to have.
    pub fn consumer_type(&self) -> Option<&Type> {
        self.parameters.iter().find_map(|parameter| match &parameter.takes {
            Takes::Node { of: Subject::Consumer, ty } => Some(ty),
            _ => None,
        })
    }
}
