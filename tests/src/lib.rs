//! What the tests share, and the examples in the README and the manual.

pub mod ssa;
pub mod toy;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rewriting.md")]
struct Rewriting;

#[cfg(doctest)]
#[doc = include_str!("../../docs/your-own-ir.md")]
struct YourOwnIr;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/enums.md")]
struct Enums;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/trees.md")]
struct Trees;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/opcodes.md")]
struct Opcodes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/structs.md")]
struct Structs;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/foreign-types.md")]
struct ForeignTypes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/views.md")]
struct Views;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/nested-ids.md")]
struct NestedIds;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/blocks.md")]
struct Blocks;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/phis.md")]
struct Phis;

#[cfg(doctest)]
#[doc = include_str!("../../docs/ir/memory.md")]
struct Memory;

#[cfg(doctest)]
#[doc = include_str!("../../docs/several-values.md")]
struct SeveralValues;

#[cfg(doctest)]
#[doc = include_str!("../../docs/backends.md")]
struct Backends;

#[cfg(doctest)]
#[doc = include_str!("../../docs/patterns.md")]
struct Patterns;

#[cfg(doctest)]
#[doc = include_str!("../../docs/errors.md")]
struct Errors;

#[cfg(doctest)]
#[doc = include_str!("../../docs/graph-ir.md")]
struct GraphIr;

#[cfg(doctest)]
#[doc = include_str!("../../docs/graph-text.md")]
struct GraphText;
