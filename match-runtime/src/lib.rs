//! Instruction selection and graph rewriting from patterns on plain Rust methods.
//!
//! Mark your node types with [`matchable_node`], implement [`Ir`] for your graph and [`Backend`]
//! for your code generator, and put a [`match_rule`] on each lowering method. The patterns are
//! checked at compile time. A [`RuleSet`] then covers a graph with the best rules and calls their
//! methods, and refuses any fold that would repeat or reorder an effect.
//!
//! ```
//! use match_runtime::{Backend, Ir, Schedule, match_backend, match_rule, match_rules, matchable_node};
//!
//! #[matchable_node(id = usize)]
//! enum Op {
//!     Input { name: char },
//!     #[node(commutative)]
//!     Add(usize, usize),
//!     #[node(commutative)]
//!     Mul(usize, usize),
//! }
//!
//! struct Function(Vec<Op>);
//!
//! impl Ir for Function {
//!     type Id = usize;
//!     type Node<'a> = &'a Op;
//!
//!     fn index(&self, id: usize) -> usize {
//!         id
//!     }
//!
//!     fn node(&self, id: usize) -> Option<&Op> {
//!         self.0.get(id)
//!     }
//!
//!     fn schedule(&self, schedule: &mut Schedule<usize>) {
//!         schedule.nodes(0..self.0.len());
//!         schedule.outputs(self.0.len().checked_sub(1));
//!     }
//! }
//!
//! struct Printer;
//!
//! #[match_backend]
//! impl Backend for Printer {
//!     type Ir = Function;
//!     type Value = String;
//! }
//!
//! #[match_rules]
//! impl Printer {
//!     #[match_rule("Input")]
//!     fn input(&mut self, root: &InputNode) -> String {
//!         root.name.to_string()
//!     }
//!
//!     #[match_rule("(Add (Mul a b) c)")]
//!     fn madd(&mut self, a: String, b: String, c: String) -> String {
//!         format!("madd({a}, {b}, {c})")
//!     }
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (x, y) = (Op::Input { name: 'x' }, Op::Input { name: 'y' });
//! let function = Function(vec![x, y, Op::Mul(0, 1), Op::Add(0, 2)]);
//! assert_eq!(Printer::rules()?.lower(&function, &mut Printer)?, ["madd(x, y, x)"]);
//! # Ok(())
//! # }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Share addressing modes or immediates between rules | [`Operand`] |
//! | Write a part of a pattern once | [`match_pattern`] |
//! | Let one rule serve several node types | [`node_group`] |
//! | Match a `Box<Expr>` tree | [`tree`] |
//! | Match nodes that have an opcode and attributes | [`operations!`] |
//! | Choose by cost | [`Strategy`] |
//! | Learn why a rule did not fire | [`RuleSet::explain`] |
//! | Find rules that are dead, tied or missing | [`RuleSet::check`] |
//! | Match without lowering | [`RuleSet::best_match`] |
//! | Rewrite a graph to a fixpoint | [`RuleSet::rewrite`] |
//!
//! The crate `graph-ir` is a ready IR, for those who have none, and `match-verify` tests and proves rules.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![deny(missing_debug_implementations)]

extern crate self as match_runtime;

mod backend;
mod check;
mod coverage;
mod explain;
mod facts;
mod ir;
mod lower;
mod matcher;
mod node;
pub mod operations;
mod pool;
pub mod reflect;
mod registry;
mod rewrite;
mod rule;
mod rule_set;
mod safety;
mod select;
pub mod tree;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use backend::{Backend, Handle, Operand, Uses};
pub use check::{Finding, FindingKind, Findings};
pub use coverage::Coverage;
pub use explain::{Explanation, Outcome, Trial};
pub use facts::IrError;
pub use ir::{Ir, Schedule};
pub use lower::{Cover, LowerError};
pub use match_macros::{
    Edges, build, match_backend, match_pattern, match_rule, match_rules, matchable_node,
    node_group, operations,
};
pub use matcher::Match;
pub use node::{
    Access, Edges, Effect, Field, FieldKind, GraphId, Mirror, Node, NodeClass, NodeType, Tag,
};
pub use registry::RuleSetError;
pub use rewrite::{EdgeChange, Patch, Replacement, Rewritable, RewriteError};
pub use rule::{Rule, Subpattern};
pub use rule_set::RuleSet;
pub use select::Strategy;
