//! The syntax of the options of `#[matchable_node]` and `#[node]`.

use darling::ast::NestedMeta;
use darling::util::{Flag, SpannedValue};
use darling::{Error, FromMeta};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprLit, Ident, Lit, Member, Path};

use crate::errors::Errors;
use crate::options::Syntax;

const SYNTAX: Syntax = Syntax {
    attribute: "matchable_node",
    examples: &[
        "inputs(x, y)",
        "edges(state)",
        "regions(body)",
        "data(count)",
        "name = Plus",
        "commutative",
        "mirror = cond",
        "mirror_with = function",
        "shareable",
        "reads",
        "writes",
        "terminator",
        "results = 2",
        "in_place(x)",
        "ignorable(x)",
        "view_of = x",
        "id = Id",
        "transparent",
        "remote = other::Op",
    ],
    synonyms: &[("operands", "inputs"), ("outputs", "results"), ("symmetric", "commutative")],
};

#[derive(Default, FromMeta)]
#[darling(default)]
pub struct Options {
    pub inputs: Option<Members>,
    pub edges: Members,
    pub regions: Members,
    pub data: Members,
    pub in_place: Members,
    pub ignorable: Members,
    pub view_of: Option<OneMember>,
    pub name: Option<Ident>,
    pub commutative: Flag,
    pub mirror: Option<OneMember>,
    pub mirror_with: Option<Path>,
    pub shareable: Flag,
    pub reads: Flag,
    pub writes: Flag,
    pub terminator: Flag,
    pub results: Option<SpannedValue<Results>>,
    pub id: Option<Path>,
    pub remote: Option<Path>,
    pub transparent: Flag,
    /// The name of each option that was given.
    #[darling(skip)]
    pub given: Vec<Ident>,
    /// Whether an option was dropped, so that what it would have declared is unknown.
    #[darling(skip)]
    pub incomplete: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let before = errors.count();
        let (options, given) = SYNTAX.parse(tokens, errors);
        Self { given, incomplete: errors.count() > before, ..options }
    }
}

/// A list of field names or tuple indices.
#[derive(Default)]
pub struct Members(pub Vec<Member>);

impl FromMeta for Members {
    fn from_list(items: &[NestedMeta]) -> darling::Result<Self> {
        items.iter().map(member).collect::<Result<_, _>>().map(Self)
    }
}

pub struct OneMember(pub Member);

impl FromMeta for OneMember {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        member(expr).map(Self)
    }
}

fn member(tokens: &impl ToTokens) -> darling::Result<Member> {
    Ok(syn::parse2(tokens.to_token_stream())?)
}

/// `None` stands for `many`.
#[derive(Clone, Copy)]
pub struct Results(pub Option<usize>);

impl FromMeta for Results {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(count), .. }) => {
                Ok(Self(Some(count.base10_parse()?)))
            }
            Expr::Path(path) if path.path.is_ident("many") => Ok(Self(None)),
            _ => Err(Error::unexpected_expr_type(expr)),
        }
    }
}
