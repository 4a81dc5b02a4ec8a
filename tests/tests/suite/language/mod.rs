//! Every form of pattern, guard and signature.

mod alternatives;
mod associative;
mod field_patterns;
mod graal_syntax;
mod groups_and_fields;
mod guards;
mod holes;
mod lists;
mod looking;
mod named;
mod operands;
mod placing;
mod rewriting;
mod spellings;
mod stamped;
