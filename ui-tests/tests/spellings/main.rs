//! Right rules, however they are spelt, work and raise no warning under the strictest lints.

#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic, missing_docs, unreachable_pub, unused_qualifications)]
#![deny(unused_lifetimes, unused_results, elided_lifetimes_in_paths)]

mod crlf;
mod declarations;
mod guards;
mod lints;
mod patterns;
mod shadowed;
