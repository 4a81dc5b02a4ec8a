//! Backends with lifetimes and with type parameters.

use std::marker::PhantomData;

use match_runtime::{Backend, RuleSetError, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{multiply_add, plus};

/// Its values borrow too.
struct Lower<'names, 'out> {
    registers: &'names [String],
    code: &'out mut Vec<String>,
}

#[match_backend]
impl<'names> Backend for Lower<'names, '_> {
    type Ir = Graph;
    type Value = &'names str;

    fn parameter(&mut self, _: &Graph, id: Id) -> Option<&'names str> {
        Some(self.registers.get(id.place)?)
    }
}

#[match_rules]
impl<'names> Lower<'names, '_> {
    #[match_rule("(Mul x y)", when = let Some(free) = self.registers.len().checked_sub(1))]
    fn multiply(&mut self, x: &'names str, y: &'names str, free: usize) -> &'names str {
        let result = &self.registers[free];
        self.code.push(format!("mul {result}, {x}, {y}"));
        result
    }
}

#[match_rule("(Add x y)")]
fn add<'names>(lower: &mut Lower<'names, '_>, x: &'names str, y: &'names str) -> &'names str {
    lower.code.push(format!("add {x}, {y}"));
    x
}

#[test]
fn a_backend_and_its_values_may_borrow_locals() {
    let (registers, mut code) = (["a", "b", "c", "d"].map(String::from), Vec::new());
    let mut lower = Lower { registers: &registers, code: &mut code };
    let outputs = Lower::rules().unwrap().lower(&multiply_add(), &mut lower).unwrap();
    assert_eq!(code, ["mul d, a, b", "add d, c"]);
    assert!(std::ptr::eq(outputs[0], registers[3].as_str()));
}

/// `T` is the type of its immediates.
struct Generic<T>(PhantomData<T>);

#[match_backend]
impl<T: TryFrom<i64>> Backend for Generic<T> {
    type Ir = Graph;
    type Value = &'static str;

    fn parameter(&mut self, _: &Graph, _: Id) -> Option<&'static str> {
        Some("parameter")
    }
}

#[match_rules(instances(Generic<i8>, Generic<i16>))]
impl<T: TryFrom<i64>> Generic<T> {
    #[match_rule("(Add _ Const=k)", when = let Ok(immediate) = T::try_from(k.value))]
    fn immediate(&mut self, _immediate: T) -> &'static str {
        std::any::type_name::<T>()
    }

    #[match_rule("(Add _ _)")]
    fn registers(&mut self) -> &'static str {
        "registers"
    }
}

#[match_rules]
impl Generic<i16> {
    #[match_rule("(Add _ Const{value: 1})", priority = 1)]
    fn increment(&mut self) -> &'static str {
        "increment"
    }
}

fn choices<T: TryFrom<i64> + 'static>() -> Result<[&'static str; 3], RuleSetError> {
    let rules = Generic::<T>::rules()?;
    Ok([1, 200, 70_000].map(|k| rules.lower(&plus(k), &mut Generic(PhantomData)).unwrap()[0]))
}

#[test]
fn each_instance_of_a_generic_backend_has_its_own_rules() {
    assert_eq!(choices::<i8>(), Ok(["i8", "registers", "registers"]));
    assert_eq!(choices::<i16>(), Ok(["increment", "i16", "registers"]));
}

#[test]
fn an_instance_that_is_not_listed_is_an_error() {
    let error = choices::<i32>().unwrap_err();
    assert!(matches!(error, RuleSetError::Empty { backend, .. } if backend.ends_with("<i32>")));
}
