//! The grammar of patterns.
//!
//! ```text
//! whole    = pattern | "[" pattern pattern+ "]"
//! pattern  = "&"? ("(" head argument* ")" | "(" pattern ("|" pattern)+ ")" | head) | name | "_"
//!          | "&"? "(" (head | "_" ("=" name)?) head ".." ")"
//! argument = element | "[" element* "]"
//! element  = pattern | name? ".."
//! head     = (type ("|" type)* ("." number)? | "@" (word "::")* word) "?"? ("=" name)?
//! type     = (word "::")* Word ("{" field (":" rust-pattern)?, ... "}")?
//! ```

use std::collections::VecDeque;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser as _};
use syn::{Ident, Member, Pat, Token};

use super::lex::{Kind, Token};
use super::tree::{Alternative, Argument, Form, Pattern, Word};
use super::{Location, MAX_POSITIONS, Mistake};
use crate::tokens::identifier;

type Parsed<T> = Result<T, Mistake>;

const BAR: &str = "`|` goes between node types, as in `(Add|Sub=op x y)`, or between whole patterns in parentheses of their own, as in `((Neg x) | (Not x))`";

const AT: &str =
    "`@` starts the name of a `#[match_pattern]` function; name a node as in `Const=k`";

pub fn pattern(tokens: Vec<Token>, end: Location) -> Parsed<Pattern> {
    if tokens.is_empty() {
        return Err(Mistake::new(&end, "the pattern is empty; write one such as \"(Add x y)\""));
    }
    let mut parser = Parser { tokens: tokens.into(), last: end.clone(), end, positions: 0 };
    let pattern = match parser.eat("[") {
        Some(open) => parser.roots(&open)?,
        None => parser.element()?,
    };
    if pattern.is_rest {
        return Err(Mistake::new(
            &pattern.at,
            "`..` stands for the rest of a node's input list, so it cannot be a whole pattern",
        ));
    }
    let Some(extra) = parser.tokens.pop_front() else { return Ok(pattern) };
    let message = match extra.kind {
        Kind::Mark(close @ (")" | "]")) => format!("this `{close}` closes nothing"),
        Kind::Mark("|") => BAR.to_owned(),
        _ if pattern.arguments.is_none() => "a node with inputs goes in parentheses, with its type first: `(Add x y)`".to_owned(),
        _ => "the pattern ends before this: check its brackets, or give a second pattern its own `#[match_rule]`".to_owned(),
    };
    Err(Mistake::new(&extra.at, message))
}

struct Parser {
    tokens: VecDeque<Token>,
    end: Location,
    /// Of the last token that was taken.
    last: Location,
    positions: usize,
}

impl Parser {
    fn take(&mut self) -> Option<Token> {
        self.tokens.pop_front().inspect(|token| self.last = token.at.clone())
    }

    fn eat(&mut self, mark: &str) -> Option<Location> {
        self.peeks(mark).then(|| self.take())?.map(|token| token.at)
    }

    fn peeks(&self, mark: &str) -> bool {
        self.is_mark(0, mark)
    }

    fn is_mark(&self, ahead: usize, mark: &str) -> bool {
        matches!(self.tokens.get(ahead), Some(Token { kind: Kind::Mark(other), .. }) if *other == mark)
    }

    /// Whether the token so far ahead starts a pattern that is no node type.
    fn is_no_type(&self, ahead: usize) -> bool {
        match self.tokens.get(ahead).map(|token| &token.kind) {
            Some(Kind::Word(text)) => {
                !text.starts_with(char::is_uppercase) && !self.is_mark(ahead + 1, "::")
            }
            Some(Kind::Mark("(" | "&" | "@")) => true,
            _ => false,
        }
    }

    fn here(&self) -> Location {
        self.tokens.front().map_or(&self.end, |token| &token.at).clone()
    }

    fn word(&mut self, expected: &str) -> Parsed<Word> {
        let at = self.here();
        match self.take() {
            Some(Token { kind: Kind::Word(text), at }) => Ok(Word::new(text, at)),
            _ => Err(Mistake::new(&at, format!("expected {expected}"))),
        }
    }

    fn count(&mut self, at: &Location) -> Parsed<()> {
        self.positions += 1;
        if self.positions > MAX_POSITIONS {
            let message = format!("a pattern has at most {MAX_POSITIONS} nodes and names");
            return Err(Mistake::new(at, message));
        }
        Ok(())
    }

    fn element(&mut self) -> Parsed<Pattern> {
        let look = self.eat("&");
        let pattern = self.subtree()?;
        match look {
            Some(at) if pattern.alternatives.is_empty() && matches!(pattern.form, Form::Plain) => {
                Err(Mistake::new(
                    &at,
                    "a name covers nothing, so remove this `&`; it goes before a node, as in `&Load=l`",
                ))
            }
            _ => Ok(Pattern { looks: look.is_some(), ..pattern }),
        }
    }

    fn subtree(&mut self) -> Parsed<Pattern> {
        let at = self.here();
        self.count(&at)?;
        let message = match self.take().map(|token| token.kind) {
            Some(Kind::Mark("(")) => return self.node(&at),
            Some(Kind::Mark("..")) => return Ok(Pattern { is_rest: true, ..any(None, at) }),
            Some(Kind::Word(text)) => return self.leaf(Word::new(text, at)).and_then(complete),
            Some(Kind::Mark("@")) => return self.named(&at).and_then(complete),
            Some(Kind::Mark("&")) => "one `&` is enough: remove this one".to_owned(),
            Some(Kind::Mark("?")) => {
                "remove this `?`: a capture is a plain lower-case name, and an optional node is written `(Cast? x)`".to_owned()
            }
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
            Some(Kind::Mark("|")) => BAR.to_owned(),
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
        if self.peeks("(") || self.peeks("&") || (self.is_no_type(0) && self.is_mark(1, "|")) {
            let first = self.element()?;
            return self.either(first, open);
        }
        let mut pattern = match self.eat("@") {
            Some(at) => self.named(&at)?,
            None => {
                let first = self.word("a node type after `(`, as in `(Add x y)`")?;
                match first.text == "_" {
                    true => self.finish_head(any(None, first.at))?,
                    false => self.head(first)?,
                }
            }
        };
        let is_plain = matches!(pattern.form, Form::Plain);
        if is_plain && (self.dots_after_head().is_some() || pattern.alternatives.is_empty()) {
            return self.each(pattern);
        }
        if self.peeks("|") {
            self.count(open)?;
            return self.either(complete(pattern)?, open);
        }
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
            None => complete(pattern),
        }
    }

    /// Where the `..` is, if the inputs start with a node type and end as in `Const=k..)`.
    fn dots_after_head(&self) -> Option<usize> {
        let is_bracket = |&at: &usize| ["(", ")", "[", "]"].iter().any(|it| self.is_mark(at, it));
        let dots = (0..self.tokens.len()).find(is_bracket)?.checked_sub(1).filter(|&at| at > 0)?;
        let is_head = !self.is_no_type(dots - 1) || (dots > 1 && self.is_mark(dots - 2, "="));
        (is_head && !self.is_no_type(0) && self.is_mark(dots, "..")).then_some(dots)
    }

    /// The rest of `(Concat Const..)`.
    fn each(&mut self, node: Pattern) -> Parsed<Pattern> {
        let (at, dots) = (self.here(), self.dots_after_head());
        let malformed = |at| {
            Mistake::new(
                at,
                "one node type with `..` stands for all the inputs, as in `(Concat Const..)`; only then may the node be any, as in `(_ Const..)`",
            )
        };
        self.tokens.remove(dots.ok_or(malformed(&at))?);
        let first = self.word("a node type")?;
        let each = self.head(first)?;
        let is_plain = |it: &Pattern| !it.is_optional && it.result == 0;
        match self.eat(")").filter(|_| is_plain(&each) && is_plain(&node)) {
            Some(_) => Ok(Pattern { each: Some(Box::new(each)), ..node }),
            None => Err(malformed(&at)),
        }
    }

    fn either(&mut self, first: Pattern, open: &Location) -> Parsed<Pattern> {
        let (at, mut branches) = (first.at.clone(), vec![first]);
        while self.eat("|").is_some() {
            branches.push(self.element()?);
        }
        if let [only] = &branches[..] {
            let message = match only.looks {
                true => "`&` goes before the parenthesis, as in `&(Load p)`",
                false => {
                    "expected a node type after `(`, as in `(Add x y)`, or alternatives, as in `((Neg x) | (Not x))`"
                }
            };
            return Err(Mistake::new(open, message));
        }
        if let Some(rest) = branches.iter().find(|branch| branch.is_rest) {
            return Err(Mistake::new(
                &rest.at,
                "an alternative is one value, not the rest of a list: remove `..`",
            ));
        }
        if !self.closes(open, "(", ")")? {
            let message = "expected `|` or `)`: an alternative with inputs goes in parentheses of its own, as in `((Neg x) | (Not x))`";
            return Err(Mistake::new(&self.here(), message));
        }
        if let Some(at) = self.eat("=") {
            let message = "name the node in each alternative, as in `((Neg=n x) | (Not=n x))`";
            return Err(Mistake::new(&at, message));
        }
        let arguments = Some(branches.into_iter().map(Argument::One).collect());
        Ok(Pattern { form: Form::Either, arguments, ..any(None, at) })
    }

    fn named(&mut self, sign: &Location) -> Parsed<Pattern> {
        let first = self.word("a name").map_err(|_| Mistake::new(sign, AT))?;
        let (mut path, name) = self.path(first)?;
        if is_type(&name) || identifier(&name.text, name.at.span).is_none() {
            return Err(Mistake::new(sign, AT));
        }
        let at = name.at.clone();
        path.push(name);
        self.finish_head(Pattern { form: Form::Named(path), ..any(None, at) })
    }

    fn roots(&mut self, open: &Location) -> Parsed<Pattern> {
        let mut roots = self.list(open)?;
        if roots.len() < 2 {
            let message = "brackets hold several roots, as in `[(Div x y) (Rem x y)]`: write one without them";
            return Err(Mistake::new(open, message));
        }
        Ok(Pattern { partners: roots.split_off(1), ..roots.remove(0) })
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
        if self.tokens.front().is_none() || (open == "[" && self.peeks(")")) {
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
        while !self.is_no_type(1) && self.eat("|").is_some() {
            let next = self.word("a node type after `|`")?;
            pattern.alternatives.push(self.alternative(next)?);
        }
        if let Some(dot) = self.eat(".") {
            let number = self.take().and_then(|token| match token.kind {
                Kind::Number(number) => number.parse().ok(),
                _ => None,
            });
            pattern.result = number.ok_or_else(|| {
                Mistake::new(&dot, "expected the number of a result after `.`, as in `DivRem.1`")
            })?;
            if let Some(Token { kind: Kind::Fields(_), at }) = self.tokens.front() {
                let fix = "field patterns go before the result's number, as in `Split{axis: 0}.1`";
                return Err(Mistake::new(at, fix));
            }
        }
        match self.tokens.front() {
            // Only a string is sure to show that the two touch, as in `Const@k`.
            Some(Token { kind: Kind::Mark("@"), at })
                if !at.bytes.is_empty() && !at.is_apart_from(&self.last) =>
            {
                Err(Mistake::new(at, AT))
            }
            _ => self.finish_head(pattern),
        }
    }

    fn finish_head(&mut self, mut pattern: Pattern) -> Parsed<Pattern> {
        // With a space it is a variable of egg's, as in `(Neg ?x)`.
        pattern.is_optional = !self.here().is_apart_from(&self.last) && self.eat("?").is_some();
        if self.eat("=").is_some() {
            pattern.name = Some(self.word("a name after `=`, as in `Const=k`")?)
                .filter(|name| name.text != "_");
        }
        if self.peeks("?") && !self.here().is_apart_from(&self.last) {
            return Err(Mistake::new(
                &self.here(),
                "`?` goes right after the type, as in `(Cast?=c x)`",
            ));
        }
        match self.eat("..") {
            Some(at) => {
                Err(Mistake::new(&at, "the rest of a list has a name and no type, as in `args..`"))
            }
            None => Ok(pattern),
        }
    }

    /// The modules of a path, and its last word.
    fn path(&mut self, mut last: Word) -> Parsed<(Vec<Word>, Word)> {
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
        Ok((modules, last))
    }

    fn alternative(&mut self, first: Word) -> Parsed<Alternative> {
        let (modules, last) = self.path(first)?;
        if !is_type(&last) {
            return Err(Mistake::new(
                &last.at,
                format!(
                    "expected a node type, which starts with a capital letter, but found `{0}`; a named pattern is written `@{0}`",
                    last.text
                ),
            ));
        }
        let has_fields = matches!(self.tokens.front(), Some(Token { kind: Kind::Fields(_), .. }));
        let (fields, braces) = match has_fields.then(|| self.take()).flatten() {
            Some(Token { kind: Kind::Fields(tokens), at }) => (fields(tokens, &at)?, Some(at)),
            _ => (Vec::new(), None),
        };
        Ok(Alternative { modules, name: last, fields, braces })
    }
}

/// Checks a head against its arguments.
fn complete(pattern: Pattern) -> Parsed<Pattern> {
    let arguments = pattern.arguments.as_deref().unwrap_or_default();
    let are_single = arguments.iter().all(|it| matches!(it, Argument::One(one) if !one.is_rest));
    let message = if pattern.is_optional && !(arguments.len() == 1 && are_single) {
        "an optional node has one input, which stands in its place, as in `(Cast? x)`; for any other write alternatives, as in `((Add x _) | x)`"
    } else if matches!(pattern.form, Form::Named(_)) && !are_single {
        "each input of a named pattern is one value: write it without `..` or brackets"
    } else {
        return Ok(pattern);
    };
    Err(Mistake::new(&pattern.at, message))
}

fn is_type(word: &Word) -> bool {
    word.text.starts_with(char::is_uppercase)
}

fn any(name: Option<Word>, at: Location) -> Pattern {
    let name = name.filter(|name| name.text != "_");
    Pattern {
        form: Form::Plain,
        looks: false,
        is_optional: false,
        alternatives: Vec::new(),
        result: 0,
        name,
        is_rest: false,
        arguments: None,
        each: None,
        partners: Vec::new(),
        at,
    }
}

fn fields(tokens: TokenStream, at: &Location) -> Parsed<Vec<(Member, Pat)>> {
    let field = |input: ParseStream| {
        let member = match input.call(Ident::parse_any) {
            Ok(name) => {
                Member::Named(identifier(&name.unraw().to_string(), name.span()).unwrap_or(name))
            }
            Err(_) => Member::Unnamed(input.parse()?),
        };
        if !input.peek(Token![:])
            && matches!(&member, Member::Named(name) if !name.to_string().starts_with(char::is_uppercase))
        {
            return Ok((member.clone(), Pat::parse_single.parse2(member.into_token_stream())?));
        }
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
    Ok(list.parse2(tokens).map_err(malformed)?.into_iter().collect())
}
