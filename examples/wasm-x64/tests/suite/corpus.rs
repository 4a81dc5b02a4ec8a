//! Tests on SQLite and the specification's suite, in the folder that `MATCH_RULE_CORPUS` names.

use std::path::{Path, PathBuf};

use wasm_x64::Value::{F64, I32};
use wasm_x64::{Compiler, Features, Instance, Module, Store, Strategy, Value};

use crate::listings::counted_cost;
use crate::scripts::run_all;
use crate::{STRATEGIES, compiler, compilers, files};

fn corpus(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("MATCH_RULE_CORPUS").expect("MATCH_RULE_CORPUS names the corpus"))
        .join(path)
}

fn sqlite() -> Module {
    Module::new(&std::fs::read(corpus("modules/sql-wasm.wasm")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs MATCH_RULE_CORPUS"]
fn the_specification_tests_pass() {
    let mut scripts = files(&corpus("wasm-spec"), "wast");
    scripts.push(corpus("cases/folding.wast"));
    for compiler in compilers() {
        let report = run_all(&compiler, &scripts);
        assert!(
            report.failures.is_empty() && report.skipped.is_empty(),
            "{compiler:?}: {report:#?}"
        );
        assert!(report.passed >= 18_266, "{report}");
    }
}

#[test]
#[ignore = "needs MATCH_RULE_CORPUS"]
fn folding_saves_a_quarter_of_sqlite() {
    let module = sqlite();
    assert_eq!(module.defined_functions().len(), 1970);
    let [greedy, cheapest, single] =
        STRATEGIES.map(|strategy| counted_cost(&compiler(strategy, Features::V3), &module));
    assert!(cheapest <= greedy && 4 * greedy <= 3 * single, "{cheapest}, {greedy}, {single}");
}

#[test]
#[ignore = "needs MATCH_RULE_CORPUS"]
fn sqlite_graphs_are_valid_and_survive_as_text() {
    for graph in sqlite().graphs().unwrap() {
        graph.verify().unwrap();
        let parsed = graph_ir::Graph::parse(&graph.to_text(100).unwrap()).unwrap();
        assert!(parsed.same_as(&graph).unwrap(), "{}", graph.name());
    }
}

/// The module's export names are minified.
struct Sqlite(Store, Instance);

impl Sqlite {
    const MEMORY: &str = "O";
    const CONSTRUCTORS: &str = "P";
    const MALLOC: &str = "La";
    const OPEN: &str = "Ka";
    const EXEC: &str = "X";
    const PREPARE: &str = "U";
    const STEP: &str = "V";
    const COLUMN_DOUBLE: &str = "wa";
    const FINALIZE: &str = "Y";
    const OK: Value = I32(0);
    const ROW: Value = I32(100);

    fn new(compiler: &Compiler, module: &Module) -> Self {
        let mut store = Store::new().unwrap();
        for (from, name, ty) in module.imported_functions() {
            let zeros: Vec<_> = ty.results().iter().map(|&ty| Value::zero(ty)).collect();
            store.define(from, name, move |_, _| Ok(zeros.clone()));
        }
        let instance = store.instantiate(&compiler.compile(module).unwrap()).unwrap();
        store.invoke(instance, Self::CONSTRUCTORS, &[]).unwrap();
        Self(store, instance)
    }

    fn call(&mut self, name: &str, args: &[Value]) -> Value {
        self.0.invoke(self.1, name, args).unwrap()[0]
    }

    fn memory_at(&mut self, pointer: Value) -> &mut [u8] {
        let I32(address) = pointer else { panic!("{pointer:?} is not a pointer") };
        &mut self.0.memory(self.1, Self::MEMORY).unwrap()[address as usize..]
    }

    fn string(&mut self, text: &str) -> Value {
        let pointer = self.call(Self::MALLOC, &[I32(text.len() as i32 + 1)]);
        self.memory_at(pointer)[..=text.len()].copy_from_slice(format!("{text}\0").as_bytes());
        pointer
    }

    fn pointer_at(&mut self, pointer: Value) -> Value {
        I32(i32::from_le_bytes(*self.memory_at(pointer).first_chunk().unwrap()))
    }

    fn sum_of_squares(&mut self) -> Value {
        let [out, path, fill, query] = [
            "room for a pointer",
            ":memory:",
            "create table t(x); with recursive n(x) as (select 1 union all select x + 1 from n where x < 1000) insert into t select x from n",
            "select sum(x*x) from t",
        ]
        .map(|text| self.string(text));
        assert_eq!(self.call(Self::OPEN, &[path, out]), Self::OK);
        let database = self.pointer_at(out);
        assert_eq!(self.call(Self::EXEC, &[database, fill, I32(0), I32(0), I32(0)]), Self::OK);
        assert_eq!(self.call(Self::PREPARE, &[database, query, I32(-1), out, I32(0)]), Self::OK);
        let statement = self.pointer_at(out);
        assert_eq!(self.call(Self::STEP, &[statement]), Self::ROW);
        let sum = self.call(Self::COLUMN_DOUBLE, &[statement, I32(0)]);
        assert_eq!(self.call(Self::FINALIZE, &[statement]), Self::OK);
        sum
    }
}

#[test]
#[ignore = "needs MATCH_RULE_CORPUS"]
fn sqlite_passes_the_allocation_checker_and_answers_a_query() {
    let module = sqlite();
    for strategy in STRATEGIES {
        let compiler = Compiler::new(strategy, Features::host()).unwrap();
        let compiler = if strategy == Strategy::Greedy { compiler.checked() } else { compiler };
        assert_eq!(Sqlite::new(&compiler, &module).sum_of_squares(), F64(333_833_500.0));
    }
}
