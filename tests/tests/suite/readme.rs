//! The README opens with excerpts, which rustdoc cannot run.

const README: &str = include_str!("../../../README.md");

#[test]
fn each_excerpt_comes_from_a_tested_example() {
    let (opening, rest) = README.split_once("\n## ").unwrap();
    let sources = [
        rest,
        include_str!("../../../ui-tests/tests/mistakes/nodes/too_few_inputs.stderr"),
        include_str!("../../../docs/verifying.md"),
    ];
    let excerpts = Vec::from_iter(opening.split("```").skip(1).step_by(2));
    assert_eq!(excerpts.len(), sources.len());
    for (excerpt, source) in excerpts.iter().zip(sources) {
        for line in excerpt.lines().skip(1) {
            assert!(source.contains(line), "{line}");
        }
    }
}
