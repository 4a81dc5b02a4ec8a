//! Selected code computes what Cranelift's own interpreter does.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::Function;
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::ControlFlow;
use cranelift_select::{Arm, Clif};
use match_runtime::Strategy;

use crate::generator::{MEMORY, POINTER, program};
use crate::simulator;

/// The results, or `None` for a trap. An address is an offset into the interpreter's stack.
fn interpret(functions: &[Function], [p, a, b, c, d]: [u64; 5], memory: &[u8]) -> Option<Vec<u64>> {
    let mut store = FunctionStore::default();
    functions.iter().for_each(|function| store.add(function.name.to_string(), function));
    let mut state = InterpreterState::default().with_function_store(store);
    state.stack = memory.to_vec();
    let arguments: [DataValue; 5] = [
        (p as i64).into(),
        (a as i8).into(),
        (b as i16).into(),
        (c as i32).into(),
        (d as i64).into(),
    ];
    match Interpreter::new(state).call_by_name("%main", &arguments).unwrap() {
        ControlFlow::Return(values) => {
            let bits = |value: DataValue| TryInto::<i64>::try_into(value).unwrap() as u64;
            Some(values.into_iter().map(bits).collect())
        }
        _ => None,
    }
}

#[test]
fn generated_functions_agree_with_the_interpreter() {
    let (mut coverage, mut returns) = (Arm::rules().unwrap().coverage(), 0);
    let programs = std::env::var("PROGRAMS").map_or(200, |count| count.parse().unwrap());
    for seed in 0..programs {
        let text = program(seed);
        let functions = cranelift_reader::parse_functions(&text).unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        // The bits above a narrow argument are random too.
        let arguments = [POINTER, random.u64(..), random.u64(..), random.u64(..), random.u64(..)];
        let memory = [0; MEMORY].map(|_| random.u8(..));
        let expected = interpret(&functions, arguments, &memory);
        returns += u64::from(expected.is_some());

        for strategy in [Strategy::Greedy, Strategy::Cheapest] {
            let code = Vec::from_iter(functions.iter().map(|function| {
                let (graph, mut arm) = (Clif(function), Arm::new(function));
                let rules = Arm::rules().unwrap().with_strategy(strategy);
                let cover = rules.select(&graph, &arm).unwrap();
                coverage.record(&cover);
                cover.emit(&mut arm).unwrap();
                (function.name.to_string(), arm.into_code())
            }));
            let actual = simulator::run(&code, "%main", arguments.to_vec(), &mut { memory });
            assert_eq!(actual, expected, "{strategy:?}\n{text}\n{}", code[0].1.join("\n"));
        }
    }
    assert!(returns > programs / 2, "most programs trap");
    let unfired = Vec::from_iter(coverage.never_fired().map(|rule| rule.method()));
    assert_eq!(unfired, ["trap", "function_address", "call_register"]);
}
