//! Runs the examples in the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
