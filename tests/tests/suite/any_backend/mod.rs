//! Lowering contexts that were not written for the library.

mod failing;
mod generics;
mod inheritance;
mod registration;
