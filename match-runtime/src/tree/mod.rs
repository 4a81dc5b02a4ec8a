//! Matches an enum whose children are `Box<Self>`, `Rc<Self>` or lists of them.
//!
//! Mark the enum `#[matchable_node(tree)]`. A [`Tree`] is a numbered copy of one of its values,
//! which rules lower or rewrite. Nothing here recurses, however deep the tree is.
//!
//! ```
//! use match_runtime::tree::{Tree, TreeId};
//! use match_runtime::{Backend, Patch, match_backend, match_rule, matchable_node};
//!
//! #[matchable_node(tree)]
//! #[derive(Debug, PartialEq)]
//! enum Expr {
//!     Number(i64),
//!     Name(char),
//!     Sub(Box<Expr>, Box<Expr>),
//! }
//!
//! struct Simplify;
//!
//! #[match_backend]
//! impl Backend for Simplify {
//!     type Ir = Tree<Expr>;
//!     type Value = TreeId;
//! }
//!
//! #[match_rule("(Sub x x)")]
//! fn cancel(_: &mut Simplify, patch: &mut Patch<Tree<Expr>>) -> TreeId {
//!     patch.add(FlatExpr::Number(0))
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut tree = Tree::new(&Expr::Sub(Expr::Name('a').into(), Expr::Name('a').into()));
//! Simplify::rules()?.rewrite(&mut tree, &mut Simplify)?;
//! assert_eq!(tree.rebuild()?, Expr::Number(0));
//! # Ok(())
//! # }
//! ```

mod arena;
mod dismantle;
mod number;
mod rebuild;
mod shapes;
#[doc(hidden)]
mod subtrees;

use std::fmt;

pub use arena::Tree;
pub use dismantle::dismantle;
pub use rebuild::TreeError;

use crate::node::{GraphId, Node};
use crate::reflect::Reflect;
use subtrees::{Detached, Holder, Parts};

/// What generated code names.
#[doc(hidden)]
pub mod support {
    pub use super::subtrees::{AsSubtrees, Detached, Holder, Parts, Subtrees};
}

/// A node of a [`Tree`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreeId(usize);

impl GraphId for TreeId {}

impl fmt::Debug for TreeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// An enum that holds its own children. `#[matchable_node(tree)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as a tree",
    note = "put `#[matchable_node(tree)]` on its declaration"
)]
pub trait TreeType: Sized + 'static {
    /// The same enum with a [`TreeId`] for each child: `FlatExpr`, for `Expr`.
    type Flat: Node<TreeId> + Reflect;

    /// All of the following take the children in the order of declaration.
    #[doc(hidden)]
    fn __children<'a>(&'a self, visit: &mut dyn FnMut(&'a Self, Holder));

    #[doc(hidden)]
    fn __flatten(&self, next: &mut dyn FnMut() -> TreeId) -> Self::Flat;

    #[doc(hidden)]
    fn __links(flat: &Self::Flat, visit: &mut dyn FnMut(TreeId, Holder));

    #[doc(hidden)]
    fn __rebuild(flat: &Self::Flat, parts: &mut Parts<'_, Self>) -> Option<Self>;

    #[doc(hidden)]
    fn __detach(&mut self, detached: &mut Detached<Self>);
}
