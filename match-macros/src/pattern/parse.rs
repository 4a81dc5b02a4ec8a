//! The grammar of patterns.
//!
//! ```text
//! pattern  = "(" head argument* ")" | head | name | "_"
//! argument = element | "[" element* "]"
//! element  = pattern | name? ".."
//! head     = type ("|" type)* ("." number)? ("=" name)?
//! type     = (word "::")* Word ("{" field ":" rust-pattern, ... "}")?
//! ```

use std::iter::Peekable;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser as _};
use syn::{Ident, Member, Pat, Token};

use super::lex::{Kind, Token};
use super::tree::{Alternative, Argument, Pattern, Word};
use super::{Location, MAX_POSITIONS, Mistake};
use crate::tokens::{bound_names, identifier};

type Parsed<T> = Result<T, Mistake>;

pub fn pattern(tokens: Vec<Token>, end: Location) -> Parsed<Pattern> {
    if tokens.is_empty() {
        return Err(Mistake::new(&end, "the pattern is empty; write one such as \"(Add x y)\""));
    }
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), end, positions: 0 };
    let pattern = parser.element()?;
    if pattern.is_rest {
        return Err(Mistake::new(
            &pattern.at,
            "`..` stands for the rest of a node's input list, so it cannot be a whole pattern",
        ));
    }
    let Some(extra) = parser.tokens.next() else { return Ok(pattern) };
    let message = match extra.kind {
        Kind::Mark(close @ (")" | "]")) => format!("this `{close}` closes nothing"),
        _ if pattern.arguments.is_none() => "a node with inputs goes in parentheses, with its type first: `(Add x y)`".to_owned(),
        _ => "the pattern ends before this: check its brackets, or give a second pattern its own `#[match_rule]`".to_owned(),
    };
    Err(Mistake::new(&extra.at, message))
}

struct Parser {
    tokens: Peekable<std::vec::IntoIter<Token>>,
    end: Location,
    positions: usize,
}

impl Parser {
    fn eat(&mut self, mark: &str) -> Option<Location> {
        self.tokens
            .next_if(|token| matches!(token.kind, Kind::Mark(other) if other == mark))
            .map(|token| token.at)
    }

    fn peeks(&mut self, mark: &str) -> bool {
        self.tokens
            .peek()
            .is_some_and(|token| matches!(token.kind, Kind::Mark(other) if other == mark))
    }

    fn here(&mut self) -> Location {
        self.tokens.peek().map_or(&self.end, |token| &token.at).clone()
    }

    fn word(&mut self, expected: &str) -> Parsed<Word> {
        let at = self.here();
        match self.tokens.next() {
            Some(Token { kind: Kind::Word(text), at }) => Ok(Word::new(text, at)),
            _ => Err(Mistake::new(&at, format!("expected {expected}"))),
        }
    }

    fn element(&mut self) -> Parsed<Pattern> {
        let at = self.here();
        self.positions += 1;
        if self.positions > MAX_POSITIONS {
            return Err(Mistake::new(
                &at,
                format!("a pattern has at most {MAX_POSITIONS} nodes and names"),
            ));
        }
        let message = match self.tokens.next().map(|token| token.kind) {
            Some(Kind::Mark("(")) => return self.node(&at),
            Some(Kind::Mark("..")) => return Ok(Pattern { is_rest: true, ..any(None, at) }),
            Some(Kind::Word(text)) => return self.leaf(Word::new(text, at)),
            Some(Kind::Number(number)) => format!(
                "a literal is not a pattern; match a constant by its field, as in `Const{{value: {number}}}`"
            ),
            Some(Kind::Fields(_)) => {
                "field patterns go right after a node type, as in `Const{value: 0}=k`".to_owned()
            }
            Some(Kind::Mark("[")) => {
                "a list in brackets is an input of a node, as in `(Call f [a b])`".to_owned()
            }
            Some(Kind::Mark(close @ (")" | "]"))) => format!("this `{close}` closes nothing"),
            Some(Kind::Mark("|")) => {
                "`|` goes between node types, as in `(Add|Sub=op x y)`".to_owned()
            }
            Some(Kind::Mark(mark)) => format!("expected a node or a name, but found `{mark}`"),
            None => "expected a node or a name".to_owned(),
        };
        Err(Mistake::new(&at, message))
    }

    fn leaf(&mut self, word: Word) -> Parsed<Pattern> {
        if is_type(&word) || self.peeks("::") {
            return self.head(word);
        }
        if self.peeks("=") {
            return Err(Mistake::new(
                &word.at,
                format!("the type comes first and the name after it, as in `Const={}`", word.text),
            ));
        }
        let at = word.at.clone();
        let dots = self.eat("..");
        if let Some(dots) = dots.as_ref().filter(|dots| dots.is_apart_from(&at)) {
            let name = &word.text;
            let message = format!(
                "write `{name}..` for the whole rest of the list, or `{name} _..` for one element and the rest"
            );
            return Err(Mistake::new(dots, message));
        }
        Ok(Pattern { is_rest: dots.is_some(), ..any(Some(word), at) })
    }

    fn node(&mut self, open: &Location) -> Parsed<Pattern> {
        let first = self.word("a node type after `(`, as in `(Add x y)`")?;
        let mut pattern = self.head(first)?;
        let mut arguments = Vec::new();
        while !self.closes(open, "(", ")")? {
            arguments.push(match self.eat("[") {
                Some(open) => Argument::List(self.list(&open)?),
                None => Argument::One(self.element()?),
            });
            if arguments.len() > MAX_POSITIONS {
                return Err(Mistake::new(
                    open,
                    format!("a node has at most {MAX_POSITIONS} inputs in a pattern"),
                ));
            }
        }
        pattern.arguments = Some(arguments);
        match self.eat("=") {
            Some(at) => Err(Mistake::new(
                &at,
                "a node's name goes right after its type, as in `(Mul=m a b)`",
            )),
            None => Ok(pattern),
        }
    }

    fn list(&mut self, open: &Location) -> Parsed<Vec<Pattern>> {
        let mut elements: Vec<Pattern> = Vec::new();
        while !self.closes(open, "[", "]")? {
            if elements.last().is_some_and(|last| last.is_rest) {
                return Err(Mistake::new(
                    &self.here(),
                    "`name..` takes the rest of the list, so nothing may follow it",
                ));
            }
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn closes(&mut self, at: &Location, open: &str, close: &str) -> Parsed<bool> {
        if self.eat(close).is_some() {
            return Ok(true);
        }
        if self.tokens.peek().is_none() || (open == "[" && self.peeks(")")) {
            return Err(Mistake::new(
                at,
                format!("this `{open}` is never closed: add a `{close}`"),
            ));
        }
        Ok(false)
    }

    fn head(&mut self, first: Word) -> Parsed<Pattern> {
        let mut pattern = any(None, first.at.clone());
        pattern.alternatives.push(self.alternative(first)?);
        while self.eat("|").is_some() {
            let next = self.word("a node type after `|`")?;
            pattern.alternatives.push(self.alternative(next)?);
        }
        if let Some(dot) = self.eat(".") {
            let number = self.tokens.next().and_then(|token| match token.kind {
                Kind::Number(number) => number.parse().ok(),
                _ => None,
            });
            pattern.result = number.ok_or_else(|| {
                Mistake::new(&dot, "expected the number of a result after `.`, as in `DivRem.1`")
            })?;
        }
        if self.eat("=").is_some() {
            pattern.name = Some(self.word("a name after `=`, as in `Const=k`")?)
                .filter(|name| name.text != "_");
        }
        match self.eat("..") {
            Some(at) => {
                Err(Mistake::new(&at, "the rest of a list has a name and no type, as in `args..`"))
            }
            None => Ok(pattern),
        }
    }

    fn alternative(&mut self, mut last: Word) -> Parsed<Alternative> {
        let mut modules = Vec::new();
        while self.eat("::").is_some() {
            if identifier(&last.text, last.at.span).is_none()
                && !matches!(&*last.text, "crate" | "$crate" | "self" | "super")
            {
                return Err(Mistake::new(
                    &last.at,
                    format!("`{}` is not the name of a module", last.text),
                ));
            }
            modules.push(std::mem::replace(&mut last, self.word("a name after `::`")?));
        }
        if !is_type(&last) {
            return Err(Mistake::new(
                &last.at,
                format!(
                    "expected a node type, which starts with a capital letter, but found `{}`",
                    last.text
                ),
            ));
        }
        let (fields, braces) =
            match self.tokens.next_if(|token| matches!(token.kind, Kind::Fields(_))) {
                Some(Token { kind: Kind::Fields(tokens), at }) => (fields(tokens, &at)?, Some(at)),
                _ => (Vec::new(), None),
            };
        Ok(Alternative { modules, name: last, fields, braces })
    }
}

fn is_type(word: &Word) -> bool {
    word.text.starts_with(char::is_uppercase)
}

fn any(name: Option<Word>, at: Location) -> Pattern {
    let name = name.filter(|name| name.text != "_");
    Pattern { alternatives: Vec::new(), result: 0, name, is_rest: false, arguments: None, at }
}

fn fields(tokens: TokenStream, at: &Location) -> Parsed<Vec<(Member, Pat)>> {
    let field = |input: ParseStream| {
        let member = match input.call(Ident::parse_any) {
            Ok(name) => {
                Member::Named(identifier(&name.unraw().to_string(), name.span()).unwrap_or(name))
            }
            Err(_) => Member::Unnamed(input.parse()?),
        };
        input.parse::<Token![:]>()?;
        Ok((member, Pat::parse_multi_with_leading_vert(input)?))
    };
    let list = |input: ParseStream| input.parse_terminated(field, Token![,]);
    let malformed = |_| {
        Mistake::new(
            at,
            "expected `field: pattern`, separated by commas, as in `Const{value: 1 | 2}`",
        )
    };
    let fields: Vec<_> = list.parse2(tokens).map_err(malformed)?.into_iter().collect();
    match fields.iter().flat_map(|(_, pattern)| bound_names(pattern)).next() {
        Some(name) => Err(Mistake::new(
            at,
            format!(
                "a field pattern cannot bind `{name}`: capture the node, as in `Const=k`, and read its field"
            ),
        )),
        None => Ok(fields),
    }
}
