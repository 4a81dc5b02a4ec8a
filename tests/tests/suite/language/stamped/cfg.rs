//! A parameter under a false `cfg` is not there.

use super::*;

#[test]
fn parameters_of_methods_and_functions() {
    printer!();
    #[match_rules]
    impl Printer {
        #[match_rule("(Sub x y)", when = x != y)]
        fn sub(
            &mut self,
            #[cfg(not(test))] unknown: Unknown,
            #[cfg(test)] x: String,
            #[cfg(not(test))] x: &Unknown,
            #[cfg_attr(test, cfg(not(test)))] graph: &Graph,
            #[cfg_attr(not(test), cfg(not(test)))] y: String,
        ) -> String {
            format!("{x} - {y}")
        }
    }

    #[match_rule("(Sub x x)")]
    #[match_rule("(Sub x Const)")]
    fn same(
        #[cfg(not(test))] _: &mut Unknown,
        #[cfg(test)] _: &mut Printer,
        #[cfg(test)]
        #[cfg(not(test))]
        y: String,
        #[cfg_attr(test, allow(unused_variables))] x: String,
    ) -> String {
        "0".into()
    }
    assert_eq!(lower(Printer, &differences()), ["p0 - p1", "0"]);
}
