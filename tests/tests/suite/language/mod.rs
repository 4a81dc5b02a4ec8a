//! Every form of pattern, guard and signature.

mod graal_syntax;
mod groups_and_fields;
mod guards;
mod lists;
mod operands;
mod spellings;
mod stamped;
