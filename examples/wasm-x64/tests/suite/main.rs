//! The tests of `wasm-x64`, in one program so that they are linked once.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod cli;
mod corpus;
mod differential;
mod embedding;
mod generator;
mod listings;
mod oracle;
mod rule_set;
mod scale;
mod scripts;
mod signals;

use std::path::{Path, PathBuf};

use wasm_x64::{Compiler, Features, Strategy};

const STRATEGIES: [Strategy; 3] = [Strategy::Greedy, Strategy::Cheapest, Strategy::SingleNode];

fn compiler(strategy: Strategy, features: Features) -> Compiler {
    Compiler::new(strategy, features).unwrap().checked()
}

/// Each strategy, with this processor's extensions and with none.
fn compilers() -> Vec<Compiler> {
    let with = |features| STRATEGIES.map(|strategy| compiler(strategy, features));
    [Features::host(), Features::BASELINE].into_iter().flat_map(with).collect()
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files of a folder that have this extension, in order. There must be some.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!files.is_empty(), "no .{extension} file in {}", folder.display());
    files.sort();
    files
}
