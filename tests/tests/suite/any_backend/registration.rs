//! Where rules may stand, and the conditions under which they exist.

use match_runtime::{Backend, RuleSetError, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::backend;

backend!(Spread);

#[match_rules]
impl Spread {
    #[match_rule("Add")]
    #[match_rule("Sub")]
    fn twice(&mut self) {}

    #[cfg(test)]
    #[match_rule("Mul")]
    fn enabled(&mut self) {}

    #[cfg(not(test))]
    #[match_rule("(Unknown x)")]
    fn disabled(&mut self, x: Missing) {}

    #[match_rule("(Unknown x)")]
    #[cfg(not(test))]
    fn disabled_afterwards(&mut self, x: Missing) {}

    #[cfg_attr(test, inline, cfg_attr(test, match_rule("Neg", priority = 0)))]
    #[cfg_attr(not(test), match_rule("Unknown"))]
    fn conditional(&mut self) {}

    #[cfg_attr(test, cfg(not(test)))]
    #[match_rule("Unknown")]
    fn conditionally_disabled(&mut self) {}
}

#[match_rule("Load")]
#[cfg_attr(test, match_rule("Store"))]
#[cfg_attr(not(test), match_rule("Unknown"))]
fn free(_: &Spread) {}

#[cfg(not(test))]
#[match_rule("Unknown")]
fn free_disabled(_: &Spread) {}

mod elsewhere {
    use match_tests::toy;

    trait Calls {
        fn in_a_trait(&mut self);
    }

    #[match_runtime::match_rules]
    impl Calls for super::Spread {
        #[match_runtime::match_rule("toy::Call")]
        fn in_a_trait(&mut self) {}
    }
}

macro_rules! generated {
    ($($name:ident: $node:ident if $guard:expr;)*) => {
        #[match_rules]
        impl Spread {
            $(#[match_rule(($node _), when = $guard)] fn $name(&mut self) {})*
        }
    };
}

generated! {
    view: View if true;
    bump: Bump if false;
}

#[test]
fn the_rules_are_those_of_every_module_that_cfg_leaves_in() {
    let rules = Spread::rules().unwrap();
    let mut listed: Vec<_> = rules.iter().map(|rule| (rule.method(), rule.pattern())).collect();
    listed.sort_unstable();
    let expected = [
        ("bump", "(Bump _)"),
        ("conditional", "Neg"),
        ("enabled", "Mul"),
        ("free", "Load"),
        ("free", "Store"),
        ("in_a_trait", "toy::Call"),
        ("twice", "Add"),
        ("twice", "Sub"),
        ("view", "(View _)"),
    ];
    assert_eq!(listed, expected);
}

#[test]
fn a_rule_knows_the_line_of_its_attribute() {
    let rules = Spread::rules().unwrap();
    let rule = rules.iter().find(|rule| rule.pattern() == "Sub").unwrap();
    let line = include_str!("registration.rs").lines().nth(rule.line() as usize - 1);
    assert_eq!((rule.file(), line), (file!(), Some(r#"    #[match_rule("Sub")]"#)));
}

struct Demanding;

#[match_backend(requires("scalar", "vector"))]
impl Backend for Demanding {
    type Ir = Graph;
    type Value = u8;
}

#[match_rules(set = "scalar")]
impl Demanding {
    #[match_rule("Add")]
    fn scalar(&mut self) {}

    #[cfg(not(test))]
    #[match_rule("Zip", set = "vector")]
    fn vector(&mut self) {}
}

#[test]
fn a_required_set_without_rules_is_an_error_that_names_it() {
    let error = Demanding::rules().unwrap_err();
    assert!(matches!(error, RuleSetError::MissingSet { set: "vector", .. }), "{error}");
    assert!(error.to_string().contains("use that_crate as _;"), "{error}");
}
