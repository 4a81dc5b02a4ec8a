//! Reads the values of data fields, and spells the numbers among them.

use match_runtime::reflect::{Literal, Name};

use super::lex::{Kind, Lexer, Parsed};
use super::{MAX_LITERAL_DEPTH, ParseErrorKind};

/// Rust's shortest decimal reads back to the same bits; only a NaN needs them spelled out.
pub fn spell_float(value: impl std::fmt::Debug, nan_bits: Option<u64>, ty: &str) -> String {
    match nan_bits {
        Some(bits) => format!("nan_{ty}({bits:#x})"),
        None => format!("{value:?}_{ty}"),
    }
}

impl Lexer<'_> {
    pub fn literal(&mut self, depth: usize) -> Parsed<Literal> {
        let token = self.token;
        if depth > MAX_LITERAL_DEPTH {
            let message = format!("data nests more than {MAX_LITERAL_DEPTH} deep");
            return Err(self.error(token, ParseErrorKind::Limit, message));
        }
        if let Some(text) = self.string()? {
            return Ok(Literal::Text(text));
        }
        match (token.kind, token.text) {
            (_, "[") => {
                self.advance();
                self.list("]", |lexer| lexer.literal(depth + 1)).map(Literal::List)
            }
            (_, "true" | "false") => Ok(Literal::Bool(self.advance().text == "true")),
            (_, "nan_f32" | "nan_f64") => self.nan(),
            (Kind::Number, _) | (_, "inf_f32" | "inf_f64") => self.number(),
            (Kind::Word, _) => self.record(depth),
            _ => Err(self.unexpected("a number, a string, a name or a list")),
        }
    }

    fn record(&mut self, depth: usize) -> Parsed<Literal> {
        let name = |lexer: &mut Self| Name::from(lexer.advance().text.to_owned());
        let field = |lexer: &mut Self| {
            let field = lexer.at_field(":").then(|| name(lexer));
            if field.is_some() {
                lexer.advance();
            }
            Ok((field, lexer.literal(depth + 1)?))
        };
        let record = name(self);
        Ok(Literal::Record(record, if self.eat("(") { self.list(")", field)? } else { Vec::new() }))
    }

    fn number(&mut self) -> Parsed<Literal> {
        let text = self.token.text;
        let number = integer(text).or_else(|| float(text));
        let number = number.ok_or_else(|| {
            self.unexpected("a number in range, such as `-7`, `0xff` or `1.5_f32`")
        })?;
        self.advance();
        Ok(number)
    }

    fn nan(&mut self) -> Parsed<Literal> {
        let is_single = self.advance().text == "nan_f32";
        self.expect("(")?;
        let nan = match integer(self.token.text) {
            Some(Literal::Int { negative: false, magnitude }) if is_single => magnitude
                .try_into()
                .ok()
                .filter(|&bits| f32::from_bits(bits).is_nan())
                .map(Literal::F32),
            Some(Literal::Int { negative: false, magnitude }) => magnitude
                .try_into()
                .ok()
                .filter(|&bits| f64::from_bits(bits).is_nan())
                .map(Literal::F64),
            _ => None,
        };
        let nan = nan.ok_or_else(|| self.unexpected("all the bits of a NaN of this width"))?;
        self.advance();
        self.expect(")")?;
        Ok(nan)
    }
}

fn integer(text: &str) -> Option<Literal> {
    let digits = text.strip_prefix('-').unwrap_or(text).replace('_', "");
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u128::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    };
    Some(Literal::Int { negative: text.starts_with('-') && magnitude > 0, magnitude })
}

/// Without a suffix it is an `f64`. A number too large for its type is refused.
fn float(text: &str) -> Option<Literal> {
    let fits = |is_finite: bool| is_finite || text.trim_start_matches('-').starts_with("inf");
    if let Some(digits) = text.strip_suffix("f32") {
        let value: f32 = digits.replace('_', "").parse().ok()?;
        return fits(value.is_finite()).then_some(Literal::F32(value.to_bits()));
    }
    let digits = text.strip_suffix("f64").or(text.contains(['.', 'e', 'E']).then_some(text))?;
    let value: f64 = digits.replace('_', "").parse().ok()?;
    fits(value.is_finite()).then_some(Literal::F64(value.to_bits()))
}
