//! Turns either form of a pattern into the same flat list of tokens.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};

use super::{Location, MAX_DEPTH, MAX_POSITIONS, Mistake, Source};
use crate::grouping::explicit;
use crate::tokens::{respan, starts_word};

/// No pattern within the other limits needs this many.
const MAX_TOKENS: usize = 64 * MAX_POSITIONS;

#[derive(Clone, Debug)]
pub enum Kind {
    Word(String),
    Number(String),
    /// What stands between braces.
    Fields(TokenStream),
    /// One of `( ) [ ] = | . .. :: & ? @`.
    Mark(&'static str),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub at: Location,
}

const MARKS: [&str; 12] = ["..", "::", "(", ")", "[", "]", "=", "|", ".", "&", "?", "@"];

pub fn tokens(source: &Source) -> Result<Vec<Token>, Mistake> {
    let mut lexer = Lexer { tokens: Vec::new(), depth: 0 };
    match source {
        Source::Quoted { text, span } => lexer.text(text, *span, source)?,
        Source::Unquoted(stream) => lexer.stream(stream.clone())?,
    }
    Ok(lexer.tokens)
}

struct Lexer {
    tokens: Vec<Token>,
    depth: usize,
}

impl Lexer {
    fn push(&mut self, kind: Kind, at: Location) -> Result<(), Mistake> {
        // Found here, since the commas of a call would be reported before the parser runs.
        if let ([Token { kind: Kind::Word(name), .. }], Kind::Mark("(")) = (&self.tokens[..], &kind)
        {
            let message = format!("the node's type goes inside the parentheses: `({name} x y)`");
            return Err(Mistake::new(&at, message));
        }
        match kind {
            Kind::Mark("(" | "[") => self.depth += 1,
            Kind::Mark(")" | "]") => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.depth > MAX_DEPTH {
            return Err(too_deep(&at));
        }
        if self.tokens.len() == MAX_TOKENS {
            return Err(Mistake::new(&at, format!("a pattern has at most {MAX_TOKENS} tokens")));
        }
        self.tokens.push(Token { kind, at });
        Ok(())
    }

    fn text(&mut self, text: &str, span: Span, source: &Source) -> Result<(), Mistake> {
        let mut rest = skip_space(text);
        while let Some(first) = rest.chars().next() {
            let start = text.len() - rest.len();
            let at = |length: usize| Location { span, bytes: start..start + length };
            let word = rest
                .strip_prefix("r#")
                .filter(|word| word.starts_with(starts_word))
                .unwrap_or(rest);
            let (kind, length) = if let Some(mark) =
                MARKS.iter().find(|mark| rest.starts_with(**mark))
            {
                (Kind::Mark(mark), mark.len())
            } else if starts_word(first) || first.is_ascii_digit() {
                let end =
                    word.find(|next| !unicode_ident::is_xid_continue(next)).unwrap_or(word.len());
                let kind = if first.is_ascii_digit() {
                    Kind::Number(word[..end].to_owned())
                } else {
                    // rustc composes the accents of an identifier, such as a parameter's name.
                    Kind::Word(Ident::new(&word[..end], span).to_string())
                };
                (kind, rest.len() - word.len() + end)
            } else if first == '{' {
                let length = braced_length(rest, &at(1))?;
                let unreadable =
                    |_| Mistake::new(&at(length), "these field patterns are not valid Rust");
                let fields = rest[1..length - 1].replace('\r', "\n").parse().map_err(unreadable)?;
                (Kind::Fields(respan(fields, source.ident_span(&at(length)))), length)
            } else {
                return Err(foreign(first, &at(first.len_utf8())));
            };
            self.push(kind, at(length))?;
            rest = skip_space(&rest[length..]);
        }
        Ok(())
    }

    /// Recurses no deeper than `MAX_DEPTH`, apart from the invisible groups of `macro_rules`.
    fn stream(&mut self, stream: TokenStream) -> Result<(), Mistake> {
        let at = |span| Location { span, bytes: 0..0 };
        let mut trees = stream.into_iter().peekable();
        while let Some(tree) = trees.next() {
            let here = at(tree.span());
            match tree {
                TokenTree::Ident(word) => {
                    let word = word.to_string();
                    self.push(
                        Kind::Word(word.strip_prefix("r#").unwrap_or(&word).to_owned()),
                        here,
                    )?;
                }
                TokenTree::Literal(literal) => {
                    self.push(Kind::Number(literal.to_string()), here)?
                }
                TokenTree::Punct(punct) => {
                    let mut text = punct.as_char().to_string();
                    let doubles =
                        punct.spacing() == Spacing::Joint && matches!(punct.as_char(), '.' | ':');
                    if doubles && trees.next_if(|next| next.to_string() == text).is_some() {
                        text = text.repeat(2);
                    }
                    let mark = MARKS
                        .iter()
                        .find(|mark| **mark == text)
                        .ok_or_else(|| foreign(punct.as_char(), &here))?;
                    self.push(Kind::Mark(mark), here)?;
                }
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => {
                            braced_length(&group.to_string(), &here)?;
                            self.push(Kind::Fields(explicit(group.stream())), here)?;
                            continue;
                        }
                        Delimiter::None => {
                            self.stream(group.stream())?;
                            continue;
                        }
                    };
                    self.push(Kind::Mark(open), at(group.span_open()))?;
                    self.stream(group.stream())?;
                    self.push(Kind::Mark(close), at(group.span_close()))?;
                }
            }
        }
        Ok(())
    }
}

/// Skips white space and comments.
fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let Some(length) = comment_length(text) else { return text };
        text = &text[length..];
    }
}

/// The length of the comment that `text` starts with. Block comments nest, as in Rust.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (mut rest, mut depth) = (text.strip_prefix("/*")?.as_bytes(), 1_usize);
    while depth > 0 {
        (rest, depth) = match rest {
            [b'/', b'*', rest @ ..] => (rest, depth + 1),
            [b'*', b'/', rest @ ..] => (rest, depth - 1),
            [_, rest @ ..] => (rest, depth),
            [] => return None,
        };
    }
    Some(text.len() - rest.len())
}

/// The length of the `{...}` that `text` starts with. Literals and comments are skipped.
fn braced_length(text: &str, at: &Location) -> Result<usize, Mistake> {
    let (mut depth, mut quote) = (0_usize, None);
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) => quote = (open != character).then_some(open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '/') => match comment_length(&text[index..]) {
                Some(length) => {
                    characters.find(|(start, last)| start + last.len_utf8() == index + length);
                }
                None if text[index..].starts_with("/*") => break,
                None => {}
            },
            (None, '{' | '(' | '[') if depth == MAX_DEPTH => return Err(too_deep(at)),
            (None, '{' | '(' | '[') => depth += 1,
            (None, '}') if depth == 1 => return Ok(index + 1),
            (None, ')' | ']') if depth == 1 => break,
            (None, '}' | ')' | ']') => depth -= 1,
            // rustc would report such a character itself, without saying where it is.
            (None, _) if !character.is_ascii() && !unicode_ident::is_xid_continue(character) => {
                let start = at.bytes.start + index;
                return Err(foreign(
                    character,
                    &Location { span: at.span, bytes: start..start + character.len_utf8() },
                ));
            }
            (None, _) => {}
        }
    }
    Err(Mistake::new(at, "this `{` is never closed: add a `}`"))
}

fn too_deep(at: &Location) -> Mistake {
    Mistake::new(at, format!("a pattern nests at most {MAX_DEPTH} deep"))
}

fn foreign(character: char, at: &Location) -> Mistake {
    let message = match character {
        ',' => "remove this comma: the inputs of a node are separated by spaces".to_owned(),
        '“' | '”' | '‘' | '’' => format!(
            "`{character}` is a typographic quote, which has no place in a pattern: remove it"
        ),
        '…' => "`…` is one character: write two full stops, `..`".to_owned(),
        '-' => {
            "`-` has no meaning in a pattern; match a constant as in `Const{value: -1}`".to_owned()
        }
        ':' => "`:` has no meaning in a pattern; name a node as in `Const=k`".to_owned(),
        '$' => "remove this `$`: a capture is a plain lower-case name".to_owned(),
        '!' => "`!` has no meaning in a pattern, which cannot call a macro or negate".to_owned(),
        '}' => "this `}` closes nothing".to_owned(),
        _ if character.is_ascii_graphic() => {
            format!("`{character}` has no meaning in a pattern: remove it")
        }
        _ => format!(
            "the character `{}` (U+{:04X}) has no meaning in a pattern: remove it",
            character.escape_debug(),
            u32::from(character)
        ),
    };
    Mistake::new(at, message)
}
