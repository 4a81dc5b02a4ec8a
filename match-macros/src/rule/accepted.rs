//! Reduces a field pattern to the values that it matches, for `RuleSet::check`.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprRange, Lit, Pat, Path, RangeLimits, Token};

use crate::common::Paths;
use crate::tokens::tidy;

/// The runtime's `Accepted`.
#[derive(Debug, PartialEq)]
enum ValueSet {
    Any,
    Range(i128, i128),
    Word(String),
}

/// A `&[Accepted]`, as an expression.
pub fn accepted(pattern: &Pat, Paths { private, .. }: &Paths) -> TokenStream {
    let variants = alternatives(pattern).into_iter().map(|alternative| match alternative {
        ValueSet::Any => quote!(Any),
        ValueSet::Range(low, high) => {
            let [low, high] = [low, high].map(Literal::i128_unsuffixed);
            quote!(Range(#low, #high))
        }
        ValueSet::Word(word) => quote!(Word(#word)),
    });
    quote!(&[#(#private::Accepted::#variants),*])
}

fn alternatives(pattern: &Pat) -> Vec<ValueSet> {
    let word = |text: String| Some(ValueSet::Word(text));
    let one = |value| ValueSet::Range(value, value);
    let known = match pattern {
        Pat::Or(or) => return or.cases.iter().flat_map(alternatives).collect(),
        Pat::Paren(inner) => return alternatives(&inner.pat),
        Pat::Reference(inner) => return alternatives(&inner.pat),
        Pat::Ident(name) => match (&name.subpat, name.ident.to_string()) {
            (Some((_, inner)), _) => return alternatives(inner),
            (None, constant) if constant.starts_with(char::is_uppercase) => word(constant),
            (None, _) => Some(ValueSet::Any),
        },
        Pat::Wild(_) => Some(ValueSet::Any),
        Pat::Lit(literal) => match &literal.lit {
            Lit::Str(text) => word(format!("{:?}", text.value())),
            Lit::Char(character) => word(format!("{:?}", character.value())),
            other => integer_literal(other).map(one),
        },
        Pat::Range(range) => bounds(range).map(|(low, high)| ValueSet::Range(low, high)),
        Pat::Path(path) if path.qself.is_none() => {
            limit(&path.path).map(one).or_else(|| word(name(&path.path)))
        }
        Pat::Slice(slice) if slice.elems.len() == 1 && is_rest(&slice.elems[0]) => {
            Some(ValueSet::Any)
        }
        Pat::Slice(slice) => word(format!("[{}]", elements(&slice.elems))),
        Pat::Tuple(tuple)
            if tuple.elems.iter().all(|element| is_rest(element) || is_any(element)) =>
        {
            Some(ValueSet::Any)
        }
        Pat::Tuple(tuple) => word(format!("({})", elements(&tuple.elems))),
        Pat::TupleStruct(variant) if variant.qself.is_none() => {
            word(format!("{}({})", name(&variant.path), elements(&variant.elems)))
        }
        _ => None,
    };
    vec![known.unwrap_or_else(|| ValueSet::Word(tidy(pattern)))]
}

fn is_any(pattern: &Pat) -> bool {
    alternatives(pattern).contains(&ValueSet::Any)
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// One spelling for the elements of a slice or a tuple, whatever names they bind.
fn elements(patterns: &Punctuated<Pat, Token![,]>) -> String {
    let spell = |alternative| match alternative {
        ValueSet::Any => "_".to_owned(),
        ValueSet::Range(low, high) if low == high => low.to_string(),
        ValueSet::Range(low, i128::MAX) => format!("{low}.."),
        ValueSet::Range(i128::MIN, high) => format!("..={high}"),
        ValueSet::Range(low, high) => format!("{low}..={high}"),
        ValueSet::Word(word) => word,
    };
    let element = |pattern| match is_rest(pattern) {
        true => "..".to_owned(),
        false => Vec::from_iter(alternatives(pattern).into_iter().map(spell)).join(" | "),
    };
    Vec::from_iter(patterns.iter().map(element)).join(", ")
}

/// A variant is the same however it is qualified. Constants of one name need not be.
fn name(path: &Path) -> String {
    let last = path.segments.last().map(|last| last.ident.to_string());
    let is_plain = path.segments.iter().all(|segment| segment.arguments.is_none());
    last.filter(|last| is_plain && last.contains(char::is_lowercase)).unwrap_or_else(|| tidy(path))
}

fn bounds(range: &ExprRange) -> Option<(i128, i128)> {
    let low = range.start.as_deref().map_or(Some(i128::MIN), integer)?;
    let high = match (range.end.as_deref(), &range.limits) {
        (None, _) => i128::MAX,
        (Some(last), RangeLimits::Closed(_)) => integer(last)?,
        (Some(end), RangeLimits::HalfOpen(_)) => integer(end)?.checked_sub(1)?,
    };
    Some((low, high))
}

fn integer(bound: &Expr) -> Option<i128> {
    match bound {
        Expr::Group(group) => integer(&group.expr),
        Expr::Lit(literal) => integer_literal(&literal.lit),
        Expr::Path(path) if path.qself.is_none() => limit(&path.path),
        _ => None,
    }
}

fn integer_literal(literal: &Lit) -> Option<i128> {
    match literal {
        Lit::Int(integer) => integer.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        _ => None,
    }
}

/// The value of a path such as `i32::MIN`.
fn limit(path: &Path) -> Option<i128> {
    let names = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
    let [ty, name] = names.as_slice() else { return None };
    let (sign, bits) = ty.split_at_checked(1)?;
    let bits = bits.parse::<u32>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
    match (sign, name.as_str()) {
        ("u", "MIN") => Some(0),
        ("u", "MAX") => Some((1 << bits) - 1),
        ("i", "MIN") => Some(-(1 << (bits - 1))),
        ("i", "MAX") => Some((1 << (bits - 1)) - 1),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use syn::parse::Parser;

    use super::ValueSet::{Any, Range, Word};
    use super::*;

    fn of(text: &str) -> Vec<ValueSet> {
        alternatives(&Pat::parse_multi_with_leading_vert.parse_str(text).unwrap())
    }

    #[test]
    fn integers_become_ranges_and_names_match_anything() {
        assert_eq!(of("| 0x10 | -1i64 | b'a'"), [Range(16, 16), Range(-1, -1), Range(97, 97)]);
        assert_eq!(of("n @ (- 2..4 | i8::MIN..=u8::MAX)"), [Range(-2, 3), Range(-128, 255)]);
        assert_eq!(of("..0 | 1_0.."), [Range(i128::MIN, -1), Range(10, i128::MAX)]);
        assert_eq!(of("0..LIMIT"), [Word("0..LIMIT".to_owned())]);
        for text in ["_", "name", "ref name", "[..]", "[all @ ..]", "(a, _, ..)"] {
            assert_eq!(of(text), [Any], "{text}");
        }
    }

    #[test]
    fn spellings_of_one_value_give_one_word() {
        let pairs = [
            ("ir::Cond::Less", "Less"),
            (r#""a|\x62""#, r#"r"a|b""#),
            ("[0x1, x, rest @ ..]", "&[1, _, ..]"),
            ("Option::Some(eps)", "Some(_)"),
        ];
        for (a, b) in pairs {
            assert!(of(a) == of(b) && matches!(of(a)[..], [Word(_)]), "{a} and {b}");
        }
    }

    #[test]
    fn what_may_differ_is_kept_apart() {
        let pairs = [
            ("a::LIMIT", "b::LIMIT"),
            ("Some(1 | 2)", "Some(1 | 3)"),
            ("\"Less\"", "Less"),
            ("[x]", "[..]"),
            ("[1, _]", "[1, ..]"),
            ("1.0", "1"),
        ];
        for (a, b) in pairs {
            assert_ne!(of(a), of(b));
        }
    }
}
