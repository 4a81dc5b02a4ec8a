//! Turns the user's input into a binary, and an offset in that binary back into a place in the input.

use std::borrow::Cow;

use wasmparser::{BinaryReaderError, FromReader, Parser, Payload, SectionLimited};
use wast::Wat;
use wast::core::{Func, FuncKind, ModuleField, ModuleKind};
use wast::parser::{ParseBuffer, parse};
use wast::token::Span;

use crate::error::Error;
use crate::module::Module;

/// What the user wrote, that a binary came from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Binary,
    Text(&'a str),
    /// A script reports the line of the directive itself.
    Script,
}

pub fn encode(input: &[u8]) -> Result<(Cow<'_, [u8]>, Origin<'_>), Error> {
    match input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input) {
        input if input.trim_ascii().is_empty() => Err(Error::Empty),
        // No text starts with a zero, so a binary cut short is still reported as one.
        binary @ [0, ..] => Ok((binary.into(), Origin::Binary)),
        text => {
            Ok((wat::parse_bytes(text)?, str::from_utf8(text).map_or(Origin::Binary, Origin::Text)))
        }
    }
}

pub fn locate(error: Error, binary: &[u8], origin: Origin<'_>) -> Error {
    match error {
        Error::Module(error) => Error::Located(describe(&error, binary, origin)),
        other => other,
    }
}

/// The error's message, with as much of its place as can be told.
pub fn describe(error: &BinaryReaderError, binary: &[u8], origin: Origin<'_>) -> String {
    let offset = error.offset();
    let function =
        Module::function_at(binary, offset as usize).map(|title| format!("in function {title}"));
    let position = match origin {
        Origin::Binary => Some(format!("at offset {offset:#x}")),
        Origin::Text(text) => span_of(binary, offset, text).map(|span| {
            let (line, bytes) = span.linecol_in(text);
            let column = text[span.offset() - bytes..span.offset()].chars().count();
            format!("at line {}, column {}", line + 1, column + 1)
        }),
        Origin::Script => None,
    };
    match Vec::from_iter(function.into_iter().chain(position)).join(", ") {
        place if place.is_empty() => error.message().to_owned(),
        place => format!("{} ({place})", error.message()),
    }
}

/// Parses the text again, since keeping the span of every instruction would slow the usual case.
fn span_of(binary: &[u8], offset: u64, text: &str) -> Option<Span> {
    let mut buffer = ParseBuffer::new(text).ok()?;
    buffer.track_instr_spans(true);
    let Wat::Module(mut module) = parse(&buffer).ok()? else { return None };
    // Each section's items are now fields of their own, in the same order.
    module.resolve().ok()?;
    let ModuleKind::Text(fields) = &module.kind else { return None };
    let mut functions = fields.iter().filter_map(|field| match field {
        ModuleField::Func(function) => Some(function),
        _ => None,
    });
    macro_rules! item {
        ($section:expr, $field:ident) => {
            index_at($section, offset).and_then(|index| {
                let mut spans = fields.iter().filter_map(|field| match field {
                    ModuleField::$field(item) => Some(item.span),
                    _ => None,
                });
                spans.nth(index)
            })
        };
    }
    Parser::new(0).parse_all(binary).map_while(Result::ok).find_map(|payload| match payload {
        Payload::TypeSection(section) => item!(section, Type),
        Payload::ImportSection(section) => item!(section, Import),
        Payload::FunctionSection(section) => item!(section, Func),
        Payload::TableSection(section) => item!(section, Table),
        Payload::MemorySection(section) => item!(section, Memory),
        Payload::GlobalSection(section) => item!(section, Global),
        Payload::ExportSection(section) => item!(section, Export),
        Payload::ElementSection(section) => item!(section, Elem),
        Payload::DataSection(section) => item!(section, Data),
        Payload::StartSection { range, .. } if range.contains(&offset) => {
            fields.iter().find_map(|field| match field {
                ModuleField::Start(function) => Some(function.span()),
                _ => None,
            })
        }
        Payload::CodeSectionEntry(body) => {
            let function = functions.next().filter(|_| body.range().contains(&offset))?;
            Some(instruction_span(function, &body, offset).unwrap_or(function.span))
        }
        _ => None,
    })
}

fn index_at<'a, T: FromReader<'a>>(section: SectionLimited<'a, T>, offset: u64) -> Option<usize> {
    section.range().contains(&offset).then_some(())?;
    let starts = section.into_iter_with_offsets().map_while(|item| Some(item.ok()?.0));
    starts.take_while(|&start| start <= offset).count().checked_sub(1)
}

/// `None` among the locals, and at the last `end`, which the text leaves out.
fn instruction_span(
    function: &Func<'_>,
    body: &wasmparser::FunctionBody<'_>,
    offset: u64,
) -> Option<Span> {
    let FuncKind::Inline { expression, .. } = &function.kind else { return None };
    let operators = body.get_operators_reader().ok()?.into_iter_with_offsets();
    let starts = operators.map_while(|operator| Some(operator.ok()?.1));
    let index = starts.take_while(|&start| start <= offset).count().checked_sub(1)?;
    expression.instr_spans.as_ref()?.get(index).copied()
}
