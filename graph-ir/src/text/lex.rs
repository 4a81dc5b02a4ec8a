//! Splits a text into tokens, and reads the small pieces that the grammar is made of.

use std::fmt::Display;

use super::{ParseError, ParseErrorKind};

pub type Parsed<T> = Result<T, ParseError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a path.
    Word,
    Number,
    /// `%name`
    Value,
    /// `^name`
    Block,
    /// A string, which may lack its closing quote.
    Quoted,
    /// Any other character.
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    source: &'t str,
    pub token: Token<'t>,
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(unicode_ident::is_xid_continue)
}

fn starts_word(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

fn name_length(text: &str) -> usize {
    text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len())
}

fn path_length(text: &str) -> usize {
    let mut length = name_length(text);
    while text[length..].strip_prefix("::").is_some_and(|rest| rest.starts_with(starts_word)) {
        length += 2 + name_length(&text[length + 2..]);
    }
    length
}

fn number_length(text: &str) -> usize {
    let continues = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => matches!(pair[0], b'e' | b'E'),
        next => next.is_ascii_alphanumeric() || matches!(next, b'_' | b'.'),
    };
    1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
}

fn quoted_length(text: &str) -> usize {
    let mut is_escaped = true;
    for (index, c) in text.char_indices() {
        match c {
            '\n' | '\r' => return index,
            '"' if !is_escaped => return index + 1,
            _ => is_escaped = c == '\\' && !is_escaped,
        }
    }
    text.len()
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if !text.starts_with("//") {
            return text;
        }
        text = text.trim_start_matches(|c| c != '\n' && c != '\r');
    }
}

impl<'t> Lexer<'t> {
    pub fn new(source: &'t str) -> Self {
        Self { source, token: Self::scan(source, 0) }
    }

    fn scan(source: &'t str, from: usize) -> Token<'t> {
        let rest = skip_blanks(&source[from..]);
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('%') if name_length(&rest[1..]) > 0 => (Kind::Value, 1 + name_length(&rest[1..])),
            Some('^') if name_length(&rest[1..]) > 0 => (Kind::Block, 1 + name_length(&rest[1..])),
            Some('"') => (Kind::Quoted, quoted_length(rest)),
            Some('-' | '0'..='9') => (Kind::Number, number_length(rest)),
            Some(c) if starts_word(c) => (Kind::Word, path_length(rest)),
            Some(c) => (Kind::Mark, c.len_utf8()),
        };
        Token { kind, text: &rest[..length], offset: source.len() - rest.len() }
    }

    /// The token after the current one.
    pub fn peek(&self) -> Token<'t> {
        Self::scan(self.source, self.token.offset + self.token.text.len())
    }

    pub fn advance(&mut self) -> Token<'t> {
        let next = self.peek();
        std::mem::replace(&mut self.token, next)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.token.text == text;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format_args!("`{text}`"))) }
    }

    pub fn take(&mut self, kind: Kind, expected: &str) -> Parsed<Token<'t>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.unexpected(expected)) }
    }

    /// Whether a field's name comes next, and then `mark`. A tuple's fields have numbers.
    pub fn at_field(&self, mark: &str) -> bool {
        matches!(self.token.kind, Kind::Word | Kind::Number) && self.peek().text == mark
    }

    /// Ends an item of a list, and says whether another follows. A trailing comma is fine.
    pub fn list_goes_on(&mut self, close: &str) -> Parsed<bool> {
        if self.eat(",") {
            Ok(!self.eat(close))
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.unexpected(format_args!("`,` or `{close}`")))
        }
    }

    /// The items up to `close`, after the opening bracket.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let (mut items, mut goes_on) = (Vec::new(), !self.eat(close));
        while goes_on {
            items.push(item(self)?);
            goes_on = self.list_goes_on(close)?;
        }
        Ok(items)
    }

    /// The contents of a string, if one comes next.
    pub fn string(&mut self) -> Parsed<Option<String>> {
        if self.token.kind != Kind::Quoted {
            return Ok(None);
        }
        let token = self.advance();
        let (mut contents, mut rest) = (String::new(), &token.text[1..]);
        while let Some(index) = rest.find(['"', '\\']) {
            contents.push_str(&rest[..index]);
            let Some(escape) = rest[index..].strip_prefix('\\') else { return Ok(Some(contents)) };
            let Some((c, after)) = unescape(escape) else {
                let offset = token.offset + token.text.len() - escape.len() - 1;
                let message = r#"unknown escape; use \n, \r, \t, \0, \\, \" or \u{e9}"#;
                return Err(self.error(Token { offset, ..token }, ParseErrorKind::Syntax, message));
            };
            contents.push(c);
            rest = after;
        }
        Err(self.error(token, ParseErrorKind::Syntax, "this string does not end on its line"))
    }

    pub fn error(&self, at: Token<'_>, kind: ParseErrorKind, message: impl Display) -> ParseError {
        ParseError::new(self.source, at.offset, kind, message.to_string())
    }

    pub fn unexpected(&self, expected: impl Display) -> ParseError {
        let found = match self.token.text {
            "" => "the end of the text".to_owned(),
            mark @ ("#" | ";") => format!("`{mark}`; comments start with `//`"),
            mark @ ("“" | "”" | "„" | "‘" | "’" | "'") => {
                format!("`{mark}`; strings go in plain `\"`")
            }
            text => format!("`{:.40}`", text.replace(char::is_control, "\u{fffd}")),
        };
        let message = format!("expected {expected}, found {found}");
        self.error(self.token, ParseErrorKind::Syntax, message)
    }
}

/// The character that the text after a backslash stands for, and the rest.
fn unescape(text: &str) -> Option<(char, &str)> {
    if let Some(code) = text.strip_prefix("u{") {
        let (digits, rest) = code.split_once('}')?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
    }
    let c = match text.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        c @ ('\\' | '"' | '\'') => c,
        _ => return None,
    };
    Some((c, &text[1..]))
}
