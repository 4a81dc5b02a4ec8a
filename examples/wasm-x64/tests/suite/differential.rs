//! Generated programs behave as they do in wasmi.
//!
//! `WASM_X64_PROGRAMS` sets how many each generator makes. The seeds count up from zero.

use arbitrary::Unstructured;
use fastrand::Rng;

use crate::oracle::{Tally, compare};
use crate::{compilers, generator};

/// The programs take turns with the compilers.
fn run(usual_count: usize, generate: impl Fn(&mut Rng) -> Vec<u8>) -> Tally {
    let count =
        std::env::var("WASM_X64_PROGRAMS").map_or(usual_count, |count| count.parse().unwrap());
    let compilers = compilers();
    let mut tally = Tally::default();
    let mut differences = Vec::new();
    for (seed, compiler) in (0..).zip(compilers.iter().cycle().take(count)) {
        let mut rng = Rng::with_seed(seed);
        let binary = generate(&mut rng);
        match compare(compiler, &binary, 4, &mut rng) {
            Ok(more) => tally += more,
            Err(difference) => {
                let file = format!("{}/seed-{seed}.wasm", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&file, binary).unwrap();
                differences.push(format!("{file}: {difference}"));
            }
        }
    }
    println!("{count} programs: {tally:?}");
    assert!(differences.is_empty(), "{differences:#?}");
    tally
}

#[test]
fn programs_full_of_folds_agree_with_wasmi() {
    let tally = run(300, |rng| wat::parse_str(generator::program(rng)).unwrap());
    assert!(tally.returns > tally.traps && tally.traps > 0, "{tally:?}");
}

#[test]
fn wasm_smith_programs_agree_with_wasmi() {
    let tally = run(120, |rng| {
        let entropy: Vec<u8> = (0..4096).map(|_| rng.u8(..)).collect();
        let config = smith_config(rng.bool());
        let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&entropy)).unwrap();
        module.ensure_termination(200).unwrap();
        module.to_bytes()
    });
    assert!(tally.returns > 0 && tally.traps > 0, "{tally:?}");
}

/// WebAssembly 2.0 without SIMD, with limits that make growth succeed in both engines or neither.
fn smith_config(disallow_traps: bool) -> wasm_smith::Config {
    wasm_smith::Config {
        disallow_traps,
        canonicalize_nans: true,
        export_everything: true,
        max_imports: 0,
        min_types: 1,
        max_types: 6,
        min_funcs: 2,
        max_funcs: 5,
        max_globals: 6,
        max_tables: 2,
        max_data_segments: 2,
        max_element_segments: 2,
        max_elements: 8,
        max_instructions: 300,
        max_memory32_bytes: 1 << 18,
        memory_max_size_required: true,
        max_table_elements: 100,
        table_max_size_required: true,
        compact_imports_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        simd_enabled: false,
        tail_call_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Default::default()
    }
}
