//! Splits an attribute's options, so that a wrong one is reported alone and the others still count.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Ident, LitStr, MetaList, Token};

use crate::common::{listed, nearest};
use crate::errors::Errors;

/// The options of one attribute.
pub struct Syntax {
    pub attribute: &'static str,
    /// One for each option, starting with its name.
    pub examples: &'static [&'static str],
    /// Names that a user may try, each with the option that does the job.
    pub synonyms: &'static [(&'static str, &'static str)],
}

/// A known option, given once.
pub struct Given {
    pub name: Ident,
    rest: TokenStream,
    example: &'static str,
}

fn name_of(example: &str) -> &str {
    example.split([' ', '(']).next().unwrap_or(example)
}

impl Syntax {
    pub fn example(&self, name: &str) -> Option<&'static str> {
        self.examples.iter().copied().find(|example| name_of(example) == name)
    }

    pub fn split(&self, tokens: TokenStream, errors: &mut Errors) -> Vec<Given> {
        let items = (|input: ParseStream| self.items(input, errors)).parse2(tokens);
        let mut given: Vec<Given> = Vec::new();
        for item in errors.keep(items).unwrap_or_default() {
            let Some((first, rest)) = item.split_first() else { continue };
            match (first, self.example(&first.to_string())) {
                (TokenTree::Ident(name), _) if given.iter().any(|other| other.name == *name) => {
                    let fix = if name == "when" { "join them with `&&`" } else { "keep one" };
                    errors.at(name, format!("`{name}` is given twice: {fix}"));
                }
                (TokenTree::Ident(name), Some(example)) => {
                    given.push(Given { name: name.clone(), rest: quote!(#(#rest)*), example });
                }
                _ => errors.at(first, self.unknown(&first.to_string())),
            }
        }
        given
    }

    /// Calls `read` with each option, and also gives the names of those that are right.
    pub fn parse<T: Default>(
        &self,
        tokens: TokenStream,
        errors: &mut Errors,
        read: fn(&mut T, &Given) -> syn::Result<()>,
    ) -> (T, Vec<Ident>) {
        let (mut options, mut names) = (T::default(), Vec::new());
        for given in self.split(tokens, errors) {
            names.extend(errors.keep(read(&mut options, &given)).map(|()| given.name));
        }
        (options, names)
    }

    fn items(&self, input: ParseStream, errors: &mut Errors) -> syn::Result<Vec<Vec<TokenTree>>> {
        let is_option = |tree: &TokenTree| self.example(&tree.to_string()).is_some();
        let mut items = Vec::new();
        while !input.is_empty() {
            let mut item: Vec<TokenTree> = Vec::new();
            // An expression may hold commas, as in `f::<A, B>()`.
            let ahead = input.fork();
            if ahead.call(Ident::parse_any).and_then(|_| value::<Expr>(&ahead)).is_ok() {
                while input.cursor() < ahead.cursor() {
                    item.push(input.parse()?);
                }
            }
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                let next: TokenTree = input.fork().parse()?;
                let may_end = !matches!(item.last(), Some(TokenTree::Punct(_)));
                if may_end && item.first().is_some_and(is_option) && is_option(&next) {
                    errors.at(&next, format!("add a comma before `{next}`"));
                    break;
                }
                item.push(input.parse()?);
            }
            items.push(item);
        }
        Ok(items)
    }

    fn unknown(&self, name: &str) -> String {
        let names: Vec<&str> = self.examples.iter().copied().map(name_of).collect();
        let synonym = self.synonyms.iter().find(|(other, _)| *other == name);
        let meant = synonym.map(|(_, option)| *option).or_else(|| nearest(name, names.clone()));
        let help = match (meant.and_then(|meant| self.example(meant)), self.examples) {
            (Some(example), _) if name_of(example) == example => {
                format!("did you mean `{example}`?")
            }
            (Some(example), _) => {
                format!("did you mean `{}`, as in `{example}`?", name_of(example))
            }
            (None, [only]) => format!("its only option is `{only}`"),
            (None, _) => format!("its options are {}", listed(&names)),
        };
        format!("`{name}` is not an option of `#[{}]`; {help}", self.attribute)
    }
}

impl Given {
    /// Checks that the name stands alone.
    pub fn flag(&self) -> syn::Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.malformed()) }
    }

    /// Parses `name = value`.
    pub fn value<T: Parse>(&self) -> syn::Result<T> {
        value.parse2(self.rest.clone()).map_err(|_| self.malformed())
    }

    /// Parses `name = value`, or `name = "value"`.
    pub fn maybe_quoted<T: Parse>(&self) -> syn::Result<T> {
        match self.value::<LitStr>() {
            Ok(text) => text.parse().map_err(|_| self.malformed()),
            Err(_) => self.value(),
        }
    }

    /// Like [`Given::maybe_quoted`], without the invisible groups around a macro's whole `$e:expr`.
    pub fn expression(&self) -> syn::Result<Expr> {
        let mut expression = self.maybe_quoted()?;
        while let Expr::Group(group) = expression {
            expression = *group.expr;
        }
        Ok(expression)
    }

    /// Parses `name(a, b, c)`.
    pub fn list<T>(&self, element: fn(ParseStream) -> syn::Result<T>) -> syn::Result<Vec<T>> {
        let elements = |input: ParseStream| input.parse_terminated(element, Token![,]);
        let list = syn::parse2::<MetaList>(self.to_token_stream());
        let list = list.and_then(|list| list.parse_args_with(elements));
        list.map(Vec::from_iter).map_err(|_| self.malformed())
    }

    pub fn malformed(&self) -> syn::Error {
        let Self { name, example, .. } = self;
        let message = if name == example {
            format!("`{name}` takes no value: write it alone")
        } else {
            format!("this `{name}` is malformed: write it as in `{example}`")
        };
        syn::Error::new_spanned(self, message)
    }
}

impl ToTokens for Given {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
        self.rest.to_tokens(tokens);
    }
}

fn value<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}
