//! The syntax of the options of `#[matchable_node]` and `#[node]`.

use proc_macro2::{Span, TokenStream};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitInt, Member, Path, Token};

use crate::errors::Errors;
use crate::options::{Given, Syntax};

const SYNTAX: Syntax = Syntax {
    attribute: "matchable_node",
    examples: &[
        "inputs(x, y)",
        "edges(state)",
        "late(state)",
        "ordering(memory)",
        "regions(body)",
        "data(count)",
        "defaults(axis = 0)",
        "name = Plus",
        "commutative",
        "associative",
        "mirror = cond",
        "mirror_with = function",
        "shareable",
        "reads",
        "writes",
        "terminator",
        "phi",
        "results = 2",
        "in_place(x)",
        "ignorable(x)",
        "view_of = x",
        "id = Id",
        "transparent",
        "tree",
        "remote = other::Op",
    ],
    synonyms: &[("operands", "inputs"), ("outputs", "results"), ("symmetric", "commutative")],
};

#[derive(Default)]
pub struct Options {
    pub inputs: Option<Members>,
    pub edges: Members,
    pub late: Members,
    pub ordering: Members,
    pub regions: Members,
    pub data: Members,
    pub defaults: Vec<(Member, Expr)>,
    pub in_place: Members,
    pub ignorable: Members,
    pub view_of: Option<Member>,
    pub name: Option<Ident>,
    pub commutative: bool,
    pub associative: bool,
    pub phi: bool,
    pub mirror: Option<Member>,
    pub mirror_with: Option<Path>,
    pub shareable: bool,
    pub reads: bool,
    pub writes: bool,
    pub terminator: bool,
    pub results: Option<Results>,
    pub id: Option<Path>,
    pub remote: Option<Path>,
    pub transparent: bool,
    pub tree: bool,
    /// The name of each option that was given.
    pub given: Vec<Ident>,
    /// Whether an option was dropped, so that what it would have declared is unknown.
    pub incomplete: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let before = errors.count();
        let (options, given) = SYNTAX.parse(tokens, errors, Self::read);
        Self { given, incomplete: errors.count() > before, ..options }
    }

    /// Where the option `name` was given.
    pub fn span(&self, name: &str) -> Span {
        self.given.iter().find(|given| *given == name).map_or_else(Span::call_site, Ident::span)
    }

    fn read(&mut self, given: &Given) -> syn::Result<()> {
        let members = || given.list(Member::parse).map(Members);
        let flag = || given.flag().map(|()| true);
        match given.name.to_string().as_str() {
            "inputs" => self.inputs = Some(members()?),
            "edges" => self.edges = members()?,
            "late" => self.late = members()?,
            "ordering" => self.ordering = members()?,
            "regions" => self.regions = members()?,
            "data" => self.data = members()?,
            "defaults" => self.defaults = given.list(assignment)?,
            "in_place" => self.in_place = members()?,
            "ignorable" => self.ignorable = members()?,
            "view_of" => self.view_of = Some(given.value()?),
            "mirror" => self.mirror = Some(given.value()?),
            "results" => self.results = Some(given.value()?),
            "name" => self.name = Some(given.maybe_quoted()?),
            "mirror_with" => self.mirror_with = Some(given.maybe_quoted()?),
            "id" => self.id = Some(given.maybe_quoted()?),
            "remote" => self.remote = Some(given.maybe_quoted()?),
            "commutative" => self.commutative = flag()?,
            "associative" => self.associative = flag()?,
            "phi" => self.phi = flag()?,
            "shareable" => self.shareable = flag()?,
            "reads" => self.reads = flag()?,
            "writes" => self.writes = flag()?,
            "terminator" => self.terminator = flag()?,
            "tree" => self.tree = flag()?,
            "transparent" => self.transparent = flag()?,
            _ => return Err(given.malformed()),
        }
        Ok(())
    }
}

fn assignment(input: ParseStream) -> syn::Result<(Member, Expr)> {
    let member = input.parse()?;
    input.parse::<Token![=]>()?;
    Ok((member, input.parse()?))
}

/// A list of field names or tuple indices.
#[derive(Default)]
pub struct Members(pub Vec<Member>);

/// `None` stands for `many`.
#[derive(Clone, Copy)]
pub struct Results(pub Option<usize>);

impl Parse for Results {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        match input.parse::<Option<Ident>>()? {
            Some(word) if word == "many" => Ok(Self(None)),
            Some(word) => Err(syn::Error::new(word.span(), "expected a number or `many`")),
            None => Ok(Self(Some(input.parse::<LitInt>()?.base10_parse()?))),
        }
    }
}
