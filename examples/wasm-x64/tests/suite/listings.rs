//! The small modules in `tests/listings`: what they select, and that all of it runs correctly.
//!
//! `BLESS=1 cargo test -p wasm-x64 listings` rewrites the expected listings.

use std::path::PathBuf;

use fastrand::Rng;
use wasm_x64::x64::{Function, Inst};
use wasm_x64::{Compiler, Features, Module, Strategy, X64};

use crate::oracle::compare;
use crate::{compiler, compilers, files, generator, in_crate};

fn inputs() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let parse = |path| (PathBuf::clone(&path), wat::parse_file(path).unwrap());
    files(&in_crate("tests/listings"), "wat").into_iter().map(parse)
}

#[test]
fn listings_are_as_expected() {
    let [modern, plain] =
        [Features::V3, Features::BASELINE].map(|features| compiler(Strategy::Greedy, features));
    for (path, binary) in inputs() {
        let module = Module::new(&binary).unwrap();
        let mut listing = String::new();
        for (index, graph) in module.defined_functions().zip(module.graphs().unwrap()) {
            let title = module.function_title(index);
            let [modern, plain] =
                [modern, plain].map(|compiler| compiler.select(&module, &graph).unwrap());
            listing += &format!("{title}:\n{modern}");
            if plain != modern {
                listing += &format!("{title}, without extensions:\n{plain}");
            }
        }
        let expected = path.with_extension("expected");
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&expected, &listing).unwrap();
        }
        let wanted = std::fs::read_to_string(&expected).unwrap().replace("\r\n", "\n");
        assert!(listing == wanted, "{} differs; it is now:\n{listing}", expected.display());
    }
}

/// Only exported functions count, and each is called many times with boundary values.
#[test]
fn every_rule_fires_in_code_that_agrees_with_wasmi() {
    let mut coverage = X64::rules().unwrap().coverage();
    for (path, binary) in inputs() {
        let module = Module::new(&binary).unwrap();
        for compiler in compilers() {
            let outcome = compare(&compiler, &binary, 200, &mut Rng::with_seed(0));
            outcome.unwrap_or_else(|difference| {
                panic!("{}, {compiler:?}: {difference}", path.display())
            });
            for graph in module
                .graphs()
                .unwrap()
                .iter()
                .filter(|graph| module.exported_function(graph.name()).is_ok())
            {
                coverage.record(&compiler.cover(&module, graph).unwrap());
            }
        }
    }
    // A processor that lacks an extension cannot run the rules that need it.
    let can_run = |guard: Option<&str>| {
        Features::host() == Features::V3 || guard.is_none_or(|text| !text.contains("features"))
    };
    let idle: Vec<_> = coverage.never_fired().filter(|rule| can_run(rule.guard())).collect();
    assert!(idle.is_empty(), "{idle:#?}");
}

/// The instructions that rules emitted: all but the loads of arguments that came on the stack.
fn from_rules(function: &Function) -> u64 {
    let loads_argument =
        |inst: &Inst| matches!(inst, Inst::Define { .. }) && inst.to_string().contains("[incoming");
    function.instructions().filter(|inst| !loads_argument(inst)).count() as u64
}

/// The instruction count of a module, after checking each function's against its cover's cost.
pub fn counted_cost(compiler: &Compiler, module: &Module) -> u64 {
    let cost = |graph| {
        let (cost, function) = (
            compiler.cover(module, graph).unwrap().cost(),
            compiler.select(module, graph).unwrap(),
        );
        assert_eq!(cost, from_rules(&function), "{function}");
        cost
    };
    module.graphs().unwrap().iter().map(cost).sum()
}

#[test]
fn costs_count_instructions_and_the_cheapest_cover_has_fewest() {
    let generated = (0..40).map(|seed| generator::program(&mut Rng::with_seed(seed)).into_bytes());
    for input in inputs().map(|(_, binary)| binary).chain(generated) {
        let module = Module::new(&input).unwrap();
        for features in [Features::V3, Features::BASELINE] {
            let [greedy, cheapest, single] = crate::STRATEGIES
                .map(|strategy| counted_cost(&compiler(strategy, features), &module));
            assert!(cheapest <= greedy.min(single), "{cheapest} against {greedy} and {single}");
        }
    }
}
