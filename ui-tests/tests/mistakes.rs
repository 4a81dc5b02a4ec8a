//! One case for each mistake. `TRYBUILD=overwrite cargo test -p ui-tests` regenerates the outputs.

use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn each_mistake_gives_one_error_with_its_message() {
    // With no passing case beside them, trybuild runs these in one `cargo check`.
    trybuild::TestCases::new().compile_fail("tests/mistakes/*/*.rs");

    let files = entries("tests/mistakes".into()).flat_map(entries);
    let cases: Vec<_> = files.filter(|path| path.extension() == Some("rs".as_ref())).collect();
    assert!(!cases.is_empty());
    cases.iter().for_each(|case| check_standard(&case.with_extension("stderr")));
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Keeps a regenerated output from lowering the standard.
fn check_standard(path: &Path) {
    let output = fs::read_to_string(path).unwrap();
    let count = |start| output.lines().filter(|line| line.starts_with(start)).count();
    let mistakes = if path.parent().unwrap().ends_with("two_mistakes") { 2 } else { 1 };
    assert_eq!((count("error"), count("warning")), (mistakes, 0), "{path:?}");

    let place = output.lines().find(|line| line.trim_start().starts_with("--> "));
    assert!(place.unwrap().contains("tests/mistakes/"), "{path:?}");

    // Quotations of other crates, and lists of implementors, change with the machine or the library.
    let unstable = ["$RUST", "$CARGO", "$WORKSPACE", "other types implement"];
    for text in unstable.into_iter().chain(["attribute panicked", "erroneous constant"]) {
        assert!(!output.contains(text), "{path:?} has {text}");
    }
}
