//! The user's `impl` blocks and functions, parsed without opening a function's body.
//!
//! A body that is handed back unopened means what it meant (see `grouping`), and takes no time.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ImplItem, ImplItemFn, ItemImpl};

use crate::grouping::{explicit, is_group, is_mark, is_word, regroup, unwrapped};

#[derive(Clone)]
pub struct Block {
    /// The block with no items. Its attributes include the inner ones.
    pub head: ItemImpl,
    pub members: Vec<Member>,
    braces: Span,
}

#[derive(Clone)]
pub enum Member {
    Method(Box<Method>),
    /// A constant, a type or a macro call.
    Other(TokenStream),
}

/// A method or a free function.
#[derive(Clone)]
pub struct Method {
    /// The function with an empty body.
    pub head: ImplItemFn,
    pub body: Group,
}

impl Block {
    pub fn parse(item: TokenStream) -> Option<Self> {
        let (mut head, body) = split_body(unwrapped(item).into_iter().collect())?;
        let (inner, items) = inner_attributes(&body)?;
        head.extend(quote!({ #(#inner)* }));
        let mut block =
            Self { head: syn::parse2(head).ok()?, members: Vec::new(), braces: body.span() };
        block.add_members(items)?;
        Some(block)
    }

    fn add_members(&mut self, items: TokenStream) -> Option<()> {
        let mut member: Vec<TokenTree> = Vec::new();
        for tree in items {
            match tree {
                // An `$item`, which attributes may precede.
                TokenTree::Group(item) if holds_item(&member, &item) => {
                    self.add_members(member.drain(..).chain(item.stream()).collect())?;
                }
                _ => member.push(tree),
            }
            if is_function(&member) {
                self.members
                    .push(Member::Method(Box::new(Method::of(std::mem::take(&mut member))?)));
            } else if is_other_item(&member) {
                self.members.push(Member::Other(explicit(member.drain(..).collect())));
            }
        }
        member.is_empty().then_some(())
    }

    pub fn methods(&mut self) -> impl Iterator<Item = &mut Method> {
        self.members.iter_mut().filter_map(|member| match member {
            Member::Method(method) => Some(&mut **method),
            Member::Other(_) => None,
        })
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.members.iter().any(|member| {
            let Member::Other(tokens) = member else { return false };
            matches!(syn::parse2(tokens.clone()), Ok(ImplItem::Type(ty)) if ty.ident == name)
        })
    }
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut trees = Vec::from_iter(self.head.to_token_stream());
        let Some(TokenTree::Group(inner)) = trees.pop() else { return };
        let mut items = inner.stream();
        for member in &self.members {
            match member {
                Member::Method(method) => method.to_tokens(&mut items),
                Member::Other(other) => other.to_tokens(&mut items),
            }
        }
        trees.push(regroup(Delimiter::Brace, items, self.braces).into());
        tokens.extend(trees);
    }
}

impl Method {
    pub fn parse(item: TokenStream) -> Option<Self> {
        Self::of(unwrapped(item).into_iter().collect())
    }

    fn of(trees: Vec<TokenTree>) -> Option<Self> {
        let (mut head, body) = split_body(trees)?;
        head.extend(quote!({}));
        Some(Self { head: syn::parse2(head).ok()?, body })
    }

    /// The attributes at the start of the body.
    pub fn inner_attributes(&self) -> Vec<Attribute> {
        inner_attributes(&self.body).unwrap_or_default().0
    }

    /// Puts `item` first in the body, for errors that have no other place.
    pub fn insert(&mut self, item: impl ToTokens) {
        let (inner, rest) = inner_attributes(&self.body).unwrap_or_default();
        self.body = regroup(Delimiter::Brace, quote!(#(#inner)* #item #rest), self.body.span());
    }
}

impl ToTokens for Method {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut trees = Vec::from_iter(self.head.to_token_stream());
        trees.pop();
        trees.push(self.body.clone().into());
        tokens.extend(trees);
    }
}

/// The leading attributes stay as they are, since a rule's pattern is no Rust.
fn split_body(mut trees: Vec<TokenTree>) -> Option<(TokenStream, Group)> {
    let body = as_body(&trees.pop()?)?;
    let rest = trees.split_off(attribute_count(&trees));
    trees.extend(explicit(rest.into_iter().collect()));
    Some((trees.into_iter().collect(), body))
}

/// How many of `trees` belong to leading attributes.
fn attribute_count(trees: &[TokenTree]) -> usize {
    2 * trees.chunks_exact(2).take_while(|pair| is_mark(&pair[0], "#")).count()
}

/// Braces, also those of a `$body:block`.
fn as_body(tree: &TokenTree) -> Option<Group> {
    let TokenTree::Group(group) = tree else { return None };
    match group.delimiter() {
        Delimiter::Brace => Some(group.clone()),
        Delimiter::None => match &Vec::from_iter(group.stream())[..] {
            [only] => as_body(only),
            _ => None,
        },
        _ => None,
    }
}

fn inner_attributes(body: &Group) -> Option<(Vec<Attribute>, TokenStream)> {
    if !body.stream().into_iter().next().is_some_and(|first| is_mark(&first, "#")) {
        return Some((Vec::new(), body.stream()));
    }
    let mut trees = Vec::from_iter(body.stream());
    let count = trees
        .chunks_exact(3)
        .take_while(|three| is_mark(&three[1], "!") && is_mark(&three[0], "#"))
        .count();
    let rest = trees.split_off(3 * count).into_iter().collect();
    let parse = |input: ParseStream| Attribute::parse_inner(input);
    Some((parse.parse2(trees.into_iter().collect()).ok()?, rest))
}

fn holds_item(before: &[TokenTree], group: &Group) -> bool {
    let ends_item = |last: TokenTree| is_mark(&last, ";") || as_body(&last).is_some();
    group.delimiter() == Delimiter::None
        && attribute_count(before) == before.len()
        && unwrapped(group.stream()).into_iter().last().is_some_and(ends_item)
}

fn is_function(trees: &[TokenTree]) -> bool {
    let [head @ .., before, last] = trees else { return false };
    if as_body(last).is_none() {
        return false;
    }
    // In `fn f() -> Bits<{ N }> {`, the first braces are an argument.
    let mut open = 0_usize;
    let mut is_named = false;
    for (index, tree) in head.iter().chain([before]).enumerate() {
        let is_arrow = index > 0 && is_mark(&trees[index - 1], "-");
        match tree {
            _ if is_mark(tree, "<") => open += 1,
            _ if is_mark(tree, ">") && !is_arrow => open = open.saturating_sub(1),
            _ if is_word(tree, "fn") => {
                is_named |= !is_group(&trees[index + 1], Delimiter::Parenthesis)
            }
            _ => {}
        }
    }
    is_named && open == 0
}

fn is_other_item(trees: &[TokenTree]) -> bool {
    match trees {
        [.., last] if is_mark(last, ";") => true,
        [head @ .., bang, last] if is_mark(bang, "!") && is_group(last, Delimiter::Brace) => {
            !head.iter().any(|tree| is_mark(tree, "="))
        }
        _ => false,
    }
}
