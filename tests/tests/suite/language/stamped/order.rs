//! Ties go to the rule that is written first. No name here is in alphabetical order.

use super::*;

#[test]
fn methods_and_attributes_of_one_block() {
    printer!();
    macro_rules! rules {
        ($(#[$rule:meta] $name:ident)*) => {
            #[match_rules]
            impl Printer {
                $(#[$rule] fn $name(&mut self) -> String { String::new() })*

                #[match_rule("Sub")]
                #[match_rule("Const")]
                fn fallback(&mut self) -> String { String::new() }
            }
        };
    }
    rules! {
        #[match_rule("Const")] z
        #[match_rule("Const")] y
    }
    assert_eq!(methods::<Printer>(), ["z", "y", "fallback", "fallback"]);
    assert_eq!(Printer::rules().unwrap().iter().nth(2).unwrap().pattern(), "Sub");
}

macro_rules! function {
    ($name:ident) => {
        #[match_rule("Const")]
        fn $name(_: &mut Printer) -> String {
            String::new()
        }
    };
}

#[test]
fn functions_and_blocks_of_one_call() {
    printer!();
    macro_rules! rules {
        ($first:ident; $($a:ident $b:ident),*) => {
            #[match_rule("Const")]
            fn $first(_: &mut Printer) -> String { String::new() }
            $(
                #[match_rules]
                impl Printer {
                    #[match_rule("Const")]
                    fn $a(&mut self) -> String { String::new() }
                }

                #[match_rule("Const")]
                fn $b(_: &mut Printer) -> String { String::new() }
            )*
            #[match_rule("Const")]
            fn fallback(_: &mut Printer) -> String { String::new() }
        };
    }
    rules!(z; y x, w v);
    assert_eq!(methods::<Printer>(), ["z", "y", "x", "w", "v", "fallback"]);
}

#[test]
fn nested_and_recursive_calls() {
    printer!();
    macro_rules! fixed {
        () => {
            function!(z);
            function!(y);
        };
    }
    macro_rules! each {
        () => {};
        ($name:ident $($rest:ident)*) => { function!($name); each!($($rest)*); };
    }
    fixed!();
    each!(x w v);
    assert_eq!(methods::<Printer>(), ["z", "y", "x", "w", "v"]);
}

#[test]
fn stamps_that_differ_in_their_bodies_alone() {
    printer!();
    macro_rules! rules {
        ($($text:literal)*) => {$(
            const _: () = {
                #[match_rule("Const")]
                fn rule(_: &mut Printer) -> String { $text.into() }
            };
        )*};
    }
    rules!("z" "a" "m");
    assert_eq!(lower(Printer, &constants(&[1])), ["z"]);
}
