//! The syntax of `build!`. Unlike a pattern it holds Rust expressions, so it is read as tokens.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Error, Expr, FieldValue, Ident, Lit, LitStr, Member, Path, Result, Token, braced, bracketed,
    parenthesized, token,
};

use crate::grouping::{enclose, explicit, is_mark, unwrapped};
use crate::node::member_name;

const USAGE: &str = "write the patch and then a node, as in `build!(patch, (Add x y))`";

/// Parsing recurses, so this keeps a runaway macro from overflowing the compiler's stack.
const MAX_DEPTH: usize = 64;

pub struct Node {
    pub path: Path,
    pub fields: Vec<(Member, Expr)>,
    pub arguments: Vec<Argument>,
}

pub enum Argument {
    Node(Node),
    Value(TokenStream),
    /// `name..`, which is borrowed, or `{expression}..`.
    Rest {
        list: TokenStream,
        is_borrowed: bool,
    },
    /// `_`
    Hole,
    List(Vec<Argument>),
}

pub fn call(tokens: TokenStream) -> Result<(Expr, Node)> {
    let parser = |input: ParseStream| {
        let patch = input.parse().map_err(|error| Error::new(error.span(), USAGE))?;
        input.parse::<Token![,]>().map_err(|error| Error::new(error.span(), USAGE))?;
        let node = match input.peek(LitStr) {
            true => input.parse::<LitStr>()?.parse_with(root)?,
            false => root(input)?,
        };
        input.parse::<Option<Token![,]>>()?;
        if input.is_empty() { Ok((patch, node)) } else { Err(input.error(USAGE)) }
    };
    parser.parse2(tokens)
}

fn root(input: ParseStream) -> Result<Node> {
    let span = input.span();
    match (!input.is_empty()).then(|| argument(input, 0)).transpose()? {
        Some(Argument::Node(node)) if input.is_empty() || input.peek(Token![,]) => Ok(node),
        Some(Argument::Node(_)) => Err(input.error(
            "`build!` makes one node: put parentheses around it and its inputs, as in `(Add x y)`",
        )),
        _ => Err(Error::new(span, USAGE)),
    }
}

fn arguments(input: ParseStream, depth: usize) -> Result<Vec<Argument>> {
    if depth > MAX_DEPTH {
        return Err(input.error(format!("nodes nest at most {MAX_DEPTH} deep: use a `let`")));
    }
    let mut arguments = Vec::new();
    while !input.is_empty() {
        arguments.push(argument(input, depth)?);
    }
    Ok(arguments)
}

fn argument(input: ParseStream, depth: usize) -> Result<Argument> {
    let (inner, span) = (input.cursor().token_tree().map(|(tree, _)| tree), input.span());
    let content;
    let (value, is_borrowed) = match inner {
        _ if starts_node(input) => return Ok(Argument::Node(head(input)?)),
        // A macro's `$e:expr` is a value, even in parentheses, and its `$t:tt` has no such group.
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
            input.parse::<TokenTree>()?;
            let is_name = syn::parse2::<Ident>(unwrapped(group.stream())).is_ok();
            (
                enclose(Delimiter::Parenthesis, explicit(group.stream()), span).into_token_stream(),
                is_name,
            )
        }
        _ if input.peek(token::Paren) => {
            parenthesized!(content in input);
            if !starts_node(&content) {
                let message = "parentheses start with a node type, as in `(Add x y)`; a Rust expression goes in braces, as in `{f(x)}`";
                return Err(Error::new(span, message));
            }
            let node = head(&content)?;
            return Ok(Argument::Node(Node { arguments: arguments(&content, depth + 1)?, ..node }));
        }
        _ if input.peek(token::Bracket) => {
            bracketed!(content in input);
            let elements = arguments(&content, depth + 1)?;
            if elements.iter().any(|element| matches!(element, Argument::List(_))) {
                return Err(Error::new(span, "lists do not nest: remove the inner brackets"));
            }
            return Ok(Argument::List(elements));
        }
        _ if input.parse::<Option<Token![_]>>()?.is_some() => return Ok(Argument::Hole),
        Some(TokenTree::Group(group)) => {
            input.parse::<TokenTree>()?;
            (enclose(Delimiter::Brace, explicit(group.stream()), span).into_token_stream(), false)
        }
        Some(TokenTree::Ident(_)) => (place(input)?, true),
        Some(tree) if is_mark(&tree, ",") => {
            return Err(Error::new(span, "inputs are separated by spaces: remove the comma"));
        }
        _ if input.peek(Lit) => {
            let message =
                "an input is a node, not a literal: write a constant as in `Const{value: 1}`";
            return Err(Error::new(span, message));
        }
        _ => {
            let message =
                "expected a node or a name; a Rust expression goes in braces, as in `{ids[0]}`";
            return Err(Error::new(span, message));
        }
    };
    Ok(match input.parse::<Option<Token![..]>>()? {
        Some(_) => Argument::Rest { list: value, is_borrowed },
        None => Argument::Value(value),
    })
}

/// A variable, with any fields: `root.x`.
fn place(input: ParseStream) -> Result<TokenStream> {
    let mut place = Ident::parse_any(input)?.into_token_stream();
    while input.peek(Token![.]) && !input.peek(Token![..]) {
        input.parse::<Token![.]>()?.to_tokens(&mut place);
        input.parse::<TokenTree>()?.to_tokens(&mut place);
    }
    Ok(place)
}

fn path(input: ParseStream) -> Result<Path> {
    match input.cursor().token_tree() {
        Some((TokenTree::Group(group), _)) if group.delimiter() == Delimiter::None => {
            input.parse::<TokenTree>()?;
            Path::parse_mod_style.parse2(unwrapped(group.stream()))
        }
        _ => Path::parse_mod_style(input),
    }
}

/// Whether a path comes next whose last name has a capital.
fn starts_node(input: ParseStream) -> bool {
    let last = path(&input.fork()).ok().and_then(|path| path.segments.into_iter().next_back());
    last.is_some_and(|last| last.ident.unraw().to_string().starts_with(char::is_uppercase))
}

/// Whether braces come next that hold fields. Others, as in `(Neg {ids[0]})`, hold an input.
fn has_fields(input: ParseStream) -> bool {
    let starts_field = |input: ParseStream| {
        let content;
        braced!(content in input);
        let is_named = content.is_empty() || content.parse::<Member>().is_ok();
        let is_value = content.peek(Token![::]) || content.peek(Token![==]);
        let goes_on = content.peek(Token![:]) || content.peek(Token![,]) || content.peek(Token![=]);
        Ok(is_named && !is_value && (goes_on || content.is_empty()) && !input.peek(Token![..]))
    };
    starts_field(&input.fork()).unwrap_or(false)
}

/// A node's type and fields.
fn head(input: ParseStream) -> Result<Node> {
    let (path, mut fields) = (path(input)?, Vec::<(Member, Expr)>::new());
    if has_fields(input) {
        let content;
        braced!(content in input);
        let list = |input: ParseStream| input.parse_terminated(field, Token![,]);
        for FieldValue { member, expr, .. } in list.parse2(explicit(content.parse()?))? {
            let name = member_name(&member);
            if fields.iter().any(|(other, _)| member_name(other) == name) {
                return Err(Error::new(
                    member.span(),
                    format!("`{name}` is given twice: keep one"),
                ));
            }
            fields.push((member, expr));
        }
    }
    let refusals = [
        (input.peek(Token![=]), "a new node has no name: build it in a `let` of its own"),
        (input.peek(Token![|]), "a new node has one type: choose it with an `if` or a `match`"),
        (input.peek(Token![?]), "a new node cannot be optional: choose with an `if` or a `match`"),
        (input.peek(Token![.]), "`build!` gives a node's first result: ask your IR for the others"),
    ];
    match refusals.into_iter().find(|(applies, _)| *applies) {
        Some((_, message)) => Err(input.error(message)),
        None => Ok(Node { path, fields, arguments: Vec::new() }),
    }
}

fn field(input: ParseStream) -> Result<FieldValue> {
    let span: Span = input.span();
    let field = FieldValue::parse(input).ok().filter(|_| input.is_empty() || input.peek(Token![,]));
    let message = "a field is written `name: value`, or `name` for a variable of that name";
    field.ok_or(Error::new(span, message))
}
