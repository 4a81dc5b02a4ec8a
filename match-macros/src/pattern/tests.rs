//! The parser on generated and mutated text.

use fastrand::Rng;
use proc_macro2::Span;

use super::{Argument, Pattern, Source, Table, parse};

const NAMES: [&str; 7] = ["x", "y", "trueValue", "type", "größe", "_", "值"];
const TYPES: [&str; 5] =
    ["Add", "other::Mul", "Const{value: 1 | 2}", "Cmp{0: Cond::Lt, ty: _}", "Äußer"];
const SPACES: [&str; 6] = [" ", "\t", "\r\n", "  \n\n", " // a ) comment\n", " /* ( */ "];
const NOISE: [&str; 25] = [
    "&", "?", "@", "(", ")", "[", "]", "{", "}", "=", "|", "..", ".", "::", ",", "“", "\0", "'",
    "\"", "r#", "1", "Self", "root", "\u{feff}", "\\",
];

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

/// Writes a pattern with `space` between its arguments.
fn generate(rng: &mut Rng, depth: u32, space: &mut dyn FnMut() -> &'static str) -> String {
    if rng.u32(..4) == 0 {
        return pick(rng, &NAMES).to_owned();
    }
    let mut text = (0..rng.usize(1..3)).map(|_| pick(rng, &TYPES)).collect::<Vec<_>>().join("|");
    text += pick(rng, &["", "", ".1"]);
    text += pick(rng, &["", "=a", "=B"]);
    let look = pick(rng, &["", "", "&"]);
    if depth == 0 || rng.bool() {
        return format!("{look}{text}");
    }
    match rng.u32(..8) {
        0 => {
            return format!("{look}({text}{}| (Neg {}))", space(), generate(rng, depth - 1, space));
        }
        1 => return format!("{look}(Cast?=c{}{})", space(), generate(rng, depth - 1, space)),
        2 => return format!("{look}(@other::part{}{})", space(), generate(rng, depth - 1, space)),
        _ => {}
    }
    for _ in 0..rng.usize(..3) {
        text += space();
        text += &match rng.u32(..6) {
            0 => format!("[{}{}rest..]", generate(rng, depth - 1, space), space()),
            1 => "[]".to_owned(),
            _ => generate(rng, depth - 1, space),
        };
    }
    format!("{look}({text})")
}

fn quoted(text: &str) -> Source {
    Source::Quoted { text: text.to_owned(), span: Span::call_site() }
}

/// The tree in a form that does not depend on the printer under test.
fn outline(pattern: &Pattern) -> String {
    let types = pattern.alternatives.iter().map(|alternative| {
        let path: Vec<_> =
            alternative.modules.iter().chain([&alternative.name]).map(|word| &word.text).collect();
        let fields = alternative
            .fields
            .iter()
            .map(|(field, pattern)| quote::quote!(#field #pattern).to_string());
        (path, fields.collect::<Vec<_>>())
    });
    let argument = |argument: &Argument| {
        (
            matches!(argument, Argument::List(_)),
            argument.patterns().iter().map(outline).collect::<Vec<_>>(),
        )
    };
    let arguments = pattern
        .arguments
        .as_ref()
        .map(|arguments| arguments.iter().map(argument).collect::<Vec<_>>());
    let name = pattern.name.as_ref().map(|name| &name.text);
    let form = (std::mem::discriminant(&pattern.form), pattern.looks, pattern.is_optional);
    format!(
        "{:?}",
        (form, types.collect::<Vec<_>>(), pattern.result, name, pattern.is_rest, arguments)
    )
}

#[test]
fn spacing_and_quotes_do_not_change_the_tree() {
    for seed in 0..500 {
        let clean = generate(&mut Rng::with_seed(seed), 3, &mut || " ");
        let mut spacing = Rng::with_seed(seed);
        let messy = generate(&mut Rng::with_seed(seed), 3, &mut || pick(&mut spacing, &SPACES));
        let tree = parse(&quoted(&clean)).unwrap();
        assert_eq!(tree.to_string(), clean);
        assert_eq!(outline(&parse(&quoted(&messy)).unwrap()), outline(&tree), "{messy}");
        assert_eq!(
            outline(&parse(&Source::Unquoted(messy.parse().unwrap())).unwrap()),
            outline(&tree),
            "{messy}"
        );
    }
}

#[test]
fn mutated_text_is_refused_or_prints_and_parses_back_equal() {
    let mut rng = Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..6_000 {
        let mut text: Vec<char> = generate(&mut rng, 2, &mut || " ").chars().collect();
        for _ in 0..rng.usize(1..3) {
            let start = rng.usize(..=text.len());
            let end = text.len().min(start + rng.usize(..3));
            text.splice(start..end, pick(&mut rng, &NOISE).chars().take(rng.usize(..5)));
        }
        let text: String = text.into_iter().collect();
        let source = quoted(&text);
        match parse(&source) {
            Ok(tree) => {
                let again = parse(&quoted(&tree.to_string()))
                    .unwrap_or_else(|error| panic!("{text}: {error:?}"));
                assert_eq!(outline(&again), outline(&tree), "{text}");
                drop(Table::new(tree));
                accepted += 1;
            }
            Err(mistake) => {
                assert!(
                    source.error(mistake).to_string().contains('^') || text.trim().is_empty(),
                    "{text}"
                );
                refused += 1;
            }
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn twenty_thousand_open_brackets_are_refused() {
    for text in [
        "(".repeat(20_000),
        "(Add ".repeat(20_000),
        format!("Const{{value: {}", "(".repeat(20_000)),
    ] {
        let mistake = parse(&quoted(&text)).err().unwrap();
        assert_eq!(mistake.message, "a pattern nests at most 64 deep");
    }
}
