//! Keeps a `macro_rules` argument, such as `$n:expr`, one operand.
//!
//! Such an argument arrives in an invisible group. rustc ignores that group in a macro's output,
//! unless it lies inside a visible group that the macro handed back unopened. So function bodies
//! (see `item`) and the arguments of macro calls stay closed, and elsewhere the group becomes
//! parentheses where its neighbours could split it.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::{Expr, Ident, Pat, PathArguments, Type};

/// The same code, in a form that means the same once it has been taken apart.
pub fn explicit(tokens: TokenStream) -> TokenStream {
    map_groups(tokens, |group, place| match group.delimiter() {
        Delimiter::None if place.is_whole() => {
            regroup(Delimiter::None, explicit(unwrapped(group.stream())), group.span())
        }
        Delimiter::None => fragment(group, place),
        _ if place.follows_macro_name() => group.clone(),
        delimiter => regroup(delimiter, explicit(group.stream()), group.span()),
    })
}

/// The same for a macro call's arguments that have to be opened. That macro may put any of them
/// beside anything.
pub fn explicit_arguments(tokens: TokenStream) -> TokenStream {
    map_groups(tokens, |group, place| match group.delimiter() {
        Delimiter::None => fragment(group, place),
        _ => group.clone(),
    })
}

fn map_groups(tokens: TokenStream, map: fn(&Group, &Neighbours) -> Group) -> TokenStream {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mapped = trees.iter().enumerate().map(|(index, tree)| {
        let TokenTree::Group(group) = tree else { return tree.clone() };
        map(group, &Neighbours { before: &trees[..index], after: &trees[index + 1..] }).into()
    });
    mapped.collect()
}

pub fn regroup(delimiter: Delimiter, tokens: TokenStream, span: Span) -> Group {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group
}

/// Delimiters that count as the macro's own, so that no lint calls them needless.
pub fn enclose(delimiter: Delimiter, tokens: TokenStream, at: Span) -> Group {
    regroup(delimiter, tokens, Span::call_site().located_at(at))
}

/// The tokens inside any invisible groups that hold them all.
pub fn unwrapped(tokens: TokenStream) -> TokenStream {
    let mut trees = tokens.clone().into_iter();
    match (trees.next(), trees.next()) {
        (Some(TokenTree::Group(only)), None) if only.delimiter() == Delimiter::None => {
            unwrapped(only.stream())
        }
        _ => tokens,
    }
}

pub fn is_mark(tree: &TokenTree, marks: &str) -> bool {
    matches!(tree, TokenTree::Punct(punct) if marks.contains(punct.as_char()))
}

pub fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(name) if name == word)
}

pub fn is_group(tree: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == delimiter)
}

fn fragment(group: &Group, place: &Neighbours) -> Group {
    let tokens = explicit(unwrapped(group.stream()));
    let enclosed = || enclose(Delimiter::Parenthesis, tokens.clone(), group.span());
    let invisible = |tokens| regroup(Delimiter::None, tokens, group.span());
    let ty = syn::parse2::<Type>(tokens.clone());
    if ty.is_ok() && place.is_cast_before_less() {
        return enclosed();
    }
    let may_split = match (syn::parse2::<Expr>(tokens.clone()), ty) {
        (Ok(expression), _) => place.may_split(&expression),
        (_, Ok(Type::TraitObject(object))) => object.bounds.len() > 1,
        (_, Ok(Type::ImplTrait(opaque))) => opaque.bounds.len() > 1,
        (_, Ok(Type::Path(mut ty))) if place.continues_path() => {
            for segment in &mut ty.path.segments {
                if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                    arguments.colon2_token.get_or_insert_default();
                }
            }
            return invisible(ty.to_token_stream());
        }
        _ => matches!(Pat::parse_multi_with_leading_vert.parse2(tokens.clone()), Ok(Pat::Or(_))),
    };
    if may_split { enclosed() } else { invisible(tokens) }
}

struct Neighbours<'a> {
    before: &'a [TokenTree],
    after: &'a [TokenTree],
}

impl Neighbours<'_> {
    fn follows_macro_name(&self) -> bool {
        let [.., name, bang] = self.before else { return false };
        // A keyword, as in `if !(...)`, is no `Ident` to syn.
        let is_name = || syn::parse2::<Ident>(name.to_token_stream()).is_ok();
        is_mark(bang, "!") && (is_group(name, Delimiter::None) || is_name())
    }

    /// Whether it is all of a list's element, or of an option's value.
    fn is_whole(&self) -> bool {
        let before = match self.before {
            [before @ .., TokenTree::Ident(_), equals] if is_mark(equals, "=") => before,
            before => before,
        };
        [before.last(), self.after.first()].into_iter().flatten().all(|tree| is_mark(tree, ",;"))
    }

    fn is_cast_before_less(&self) -> bool {
        self.before.last().is_some_and(|tree| is_word(tree, "as"))
            && self.after.first().is_some_and(|tree| is_mark(tree, "<"))
    }

    fn continues_path(&self) -> bool {
        match self.after {
            [TokenTree::Group(_), ..] => true,
            [first, second, ..] => is_mark(first, ":") && is_mark(second, ":"),
            _ => false,
        }
    }

    fn is_called(&self) -> bool {
        self.after.first().is_some_and(|tree| is_group(tree, Delimiter::Parenthesis))
    }

    fn has_postfix(&self) -> bool {
        match self.after {
            [TokenTree::Punct(dot), ..] if dot.as_char() == '.' => dot.spacing() == Spacing::Alone,
            [next, ..] => {
                self.is_called() || is_mark(next, "?") || is_group(next, Delimiter::Bracket)
            }
            [] => false,
        }
    }

    fn may_split(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Assign(_) | Expr::Binary(_) | Expr::Break(_) | Expr::Cast(_) => true,
            Expr::Closure(_) | Expr::Range(_) | Expr::Return(_) | Expr::Struct(_) => true,
            // No more than this, since `-1..=1` in a pattern can have no parentheses.
            Expr::RawAddr(_) | Expr::Reference(_) | Expr::Unary(_) => self.has_postfix(),
            Expr::Lit(literal) => {
                literal.to_token_stream().to_string().starts_with('-') && self.has_postfix()
            }
            Expr::Field(_) => self.is_called(),
            _ => false,
        }
    }
}
