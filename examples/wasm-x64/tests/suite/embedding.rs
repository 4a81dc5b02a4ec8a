//! A Rust caller supplies imports, and gets traps back as errors.

use std::panic::{AssertUnwindSafe, catch_unwind};

use wasm_x64::Value::{F32, F64, I32, I64};
use wasm_x64::{Error, Features, Instance, Module, Store, Strategy, Trap, TrapKind, Value};

const CLIENT: &str = r#"(module
  (import "host" "act" (func $act (param i32) (result i32)))
  (memory 1) (data (i32.const 0) "\07")
  (func (export "act") (param i32) (result i32) (i32.add (call $act (local.get 0)) (i32.load8_u (i32.const 0))))
  (func (export "peek") (param i32) (result i32) (i32.load8_u (local.get 0))))"#;

fn instantiate(store: &mut Store, text: &str) -> Instance {
    let code = crate::compiler(Strategy::Greedy, Features::host())
        .compile(&Module::new(text.as_bytes()).unwrap());
    store.instantiate(&code.unwrap()).unwrap()
}

fn client(
    act: impl Fn(&mut [u8], &[Value]) -> Result<Vec<Value>, Trap> + 'static,
) -> (Store, Instance) {
    let mut store = Store::new().unwrap();
    store.define("host", "act", act);
    let instance = instantiate(&mut store, CLIENT);
    (store, instance)
}

/// The message with which `act` fails. The instance must still work afterwards.
fn failure((mut store, instance): (Store, Instance)) -> String {
    let error = store.invoke(instance, "act", &[I32(0)]).unwrap_err();
    assert_eq!(store.invoke(instance, "peek", &[I32(0)]).unwrap(), [I32(7)]);
    error.to_string()
}

#[test]
fn a_host_function_sees_arguments_and_memory() {
    let (mut store, instance) = client(|memory, args| {
        memory[0] *= 2;
        Ok(args.to_vec())
    });
    assert_eq!(store.invoke(instance, "act", &[I32(-100)]).unwrap(), [I32(-86)]);
}

#[test]
fn values_beyond_the_registers_reach_the_host_and_return() {
    let values: Vec<_> = (0..10_i16)
        .flat_map(|n| [I32((-n).into()), F32(n.into()), I64((-n).into()), F64(n.into())])
        .collect();
    let reversed: Vec<_> = values.iter().rev().copied().collect();
    let ty = format!(
        "(param {}) (result {})",
        "i32 f32 i64 f64 ".repeat(10),
        "f64 i64 f32 i32 ".repeat(10)
    );
    let gets: String = (0..40).map(|n| format!("(local.get {n})")).collect();
    let mut store = Store::new().unwrap();
    store.define("host", "reverse", |_, args| Ok(args.iter().rev().copied().collect()));
    let text = format!(
        r#"(func (export "direct") (import "host" "reverse") {ty}) (func (export "wrapped") {ty} (call 0 {gets}))"#
    );
    let instance = instantiate(&mut store, &text);
    for name in ["direct", "wrapped"] {
        assert_eq!(store.invoke(instance, name, &values).unwrap(), reversed);
    }
}

#[test]
fn host_failures_are_traps_that_name_their_cause() {
    let mut store = Store::new().unwrap();
    let instance = instantiate(&mut store, CLIENT);
    assert_eq!(
        failure((store, instance)),
        r#"trap: call of "host" "act", an import that was not supplied"#
    );
    assert_eq!(failure(client(|_, _| Err(Trap::Host("no".into())))), "trap: no");
    assert!(failure(client(|_, _| Ok(vec![I64(1)]))).ends_with("expected (i32), found (i64)"));
}

#[test]
fn a_host_panic_reaches_the_caller() {
    let (mut store, instance) = client(|_, _| panic!("from the host"));
    let payload =
        catch_unwind(AssertUnwindSafe(|| store.invoke(instance, "act", &[I32(0)]))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"from the host"));
    assert_eq!(store.invoke(instance, "peek", &[I32(0)]).unwrap(), [I32(7)]);
}

#[test]
fn a_trap_in_a_nested_store_stays_there() {
    let (mut store, instance) = client(|_, _| {
        let (mut inner, instance) = client(|_, _| unreachable!());
        let trapped = matches!(
            inner.invoke(instance, "peek", &[I32(-1)]),
            Err(Error::Trap(Trap::Wasm(TrapKind::MemoryBounds)))
        );
        Ok(vec![I32(trapped.into())])
    });
    assert_eq!(store.invoke(instance, "act", &[I32(0)]).unwrap(), [I32(8)]);
    assert!(store.invoke(instance, "peek", &[I32(1 << 16)]).is_err());
}

#[test]
fn handles_of_another_store_are_refused() {
    let text = r#"(func (export "swap") (param funcref) (result funcref) ref.func 0)"#;
    let (mut here, mut there) = (Store::new().unwrap(), Store::new().unwrap());
    let (ours, theirs) = (instantiate(&mut here, text), instantiate(&mut there, text));
    let function = there.invoke(theirs, "swap", &[Value::FuncRef(None)]).unwrap();
    assert_eq!(there.invoke(theirs, "swap", &function).unwrap(), function);
    for (instance, args) in [(ours, &function[..]), (theirs, &[Value::FuncRef(None)])] {
        assert!(
            here.invoke(instance, "swap", args).unwrap_err().to_string().contains("another store")
        );
    }
}

#[test]
fn wrong_calls_are_refused() {
    let (mut store, instance) = client(|_, args| Ok(args.to_vec()));
    let mut message =
        |name, args: &[Value]| store.invoke(instance, name, args).unwrap_err().to_string();
    assert_eq!(message("peek", &[]), "wrong arguments: expected (i32), found ()");
    assert_eq!(message("poke", &[]), r#"no function is exported as "poke""#);
}
