//! Huge and deeply nested functions compile on a small stack, to graphs of proportionate size.

use wasm_x64::{Compiler, Features, Module, Store, Strategy, Value};

const N: usize = 4000;

fn numbered(count: usize, template: &str) -> String {
    (1..=count).map(|n| template.replace('#', &n.to_string())).collect()
}

fn module(locals: usize, body: &str) -> Module {
    let locals = "i32 ".repeat(locals);
    Module::new(
        format!("(func (export \"f\") (param i32) (result i32) (local {locals}) {body})")
            .as_bytes(),
    )
    .unwrap()
}

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn run(module: &Module, argument: i32) -> Vec<Value> {
    on_a_small_stack(|| {
        let code =
            Compiler::new(Strategy::Greedy, Features::host()).unwrap().compile(module).unwrap();
        let mut store = Store::new().unwrap();
        let instance = store.instantiate(&code).unwrap();
        store.invoke(instance, "f", &[Value::I32(argument)]).unwrap()
    })
}

#[test]
fn deep_nesting_runs() {
    let open = "block loop local.get 0 if ".repeat(N / 4);
    let body =
        format!("{open} i32.const 7 local.set 1 {} local.get 1", "end end end ".repeat(N / 4));
    let module = module(1, &body);
    assert_eq!([run(&module, 0), run(&module, 1)], [[Value::I32(0)], [Value::I32(7)]]);
}

#[test]
fn a_long_chain_runs() {
    let module = module(0, &format!("local.get 0 {}", numbered(N, "i32.const # i32.add ")));
    assert_eq!(run(&module, 1), [Value::I32((1 + N * (N + 1) / 2) as i32)]);
}

#[test]
fn locals_get_parameters_only_where_their_values_meet() {
    let set_all = numbered(N, "i32.const # local.set # ");
    let sum_all = format!("local.get 0 {}", numbered(N, "local.get # i32.add "));
    let in_sequence =
        format!("{} {sum_all}", numbered(N, "local.get 0 if i32.const # local.set # end "));
    let nested = format!(
        "{} {set_all} {} {sum_all}",
        "block ".repeat(N),
        "local.get 0 br_if 0 end ".repeat(N)
    );
    let dead =
        format!("{} {set_all} {} local.get 0", "local.get 0 if ".repeat(N), "end ".repeat(N));
    for (body, expected) in [(in_sequence, N), (nested, 0), (dead, 0)] {
        let module = module(N, &body);
        let graph = on_a_small_stack(|| module.graph(0).unwrap());
        let blocks = graph.blocks(graph.root())[1..].iter();
        assert_eq!(blocks.map(|&block| graph.parameters(block).len()).sum::<usize>(), expected);
    }
}
